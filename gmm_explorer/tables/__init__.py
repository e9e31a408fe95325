"""A user's table, the roles of its columns, and the points that are taken from it."""
