"""What a reader sees in a report's pages and its manuscript."""

import html
import io
import re

import docx


def page(report, name="report.html"):
    return html.unescape(report.files[name].decode())


def text_of(report, key=None, name="report.html"):
    main = report.files[name].decode().split("<main>")[1].split("</main>")[0]
    main = main.split(f'<section id="{key}">')[1].split("</section>")[0] if key else main
    return html.unescape(re.sub("<[^>]*>", "", re.sub("<t[hd]", " <", main)))


def page_tables(report, name="report.html"):
    """Each table's rows of cells, by its name."""
    tables = re.findall(
        r'<table id="table-([^"]+)">.*?<tbody>\n(.*?)\n</tbody>', report.files[name].decode(), re.S
    )
    return {
        key: [list(map(html.unescape, re.split("<td[^>]*>", row)[1:])) for row in body.split("\n")]
        for key, body in tables
    }


def manuscript(report):
    return docx.Document(io.BytesIO(report.files["manuscript.docx"]))


def under(report, heading):
    """The manuscript's text under one of its two main headings."""
    paragraphs, current = [], None
    for paragraph in manuscript(report).paragraphs:
        if paragraph.style.name == "Heading 1":
            current = paragraph.text
        elif current == heading and paragraph.style.name == "Body Text":
            paragraphs.append(paragraph.text)
    return "\n".join(paragraphs)


def manuscript_rows(report):
    return [[cell.text for cell in row.cells] for table in manuscript(report).tables for row in table.rows]
