"""The names of the files at the top of the results folder."""

REPORT = "report.html"
PAPERS = "papers.html"
MANUSCRIPT = "manuscript.docx"
WORKBOOK = "results.xlsx"
SCORES = "scores.csv"
ABOUT_SCORES = "scores.txt"
