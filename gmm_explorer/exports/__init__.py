"""What leaves the program: models, tables of rows and figures."""

REPORT_SUFFIXES = (".html", ".htm")  # here, since the report is slow to import
ASSIGNMENT_FORMATS = {
    ".csv": "CSV",
    ".xlsx": "Excel workbook",
    ".tsv": "Tab-separated text",
    ".txt": "Text",
}
