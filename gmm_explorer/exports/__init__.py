"""What leaves the program: models, tables of rows and figures."""

REPORT_SUFFIXES = (".html", ".htm")  # here, since the report is slow to import
