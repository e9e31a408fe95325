"""What leaves the program: models, tables of rows and figures."""
