"""All of the user's work as one immutable value, and saving it. No Qt."""
