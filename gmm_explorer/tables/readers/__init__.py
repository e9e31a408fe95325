"""Files and arrays as tables. Each library is imported where it is used, for a quick launch."""
