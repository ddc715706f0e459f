"""The manuscript as a Word file in APA style: Times New Roman, double spacing, and tables with three rules."""

import io
import re
import zipfile
from collections.abc import Mapping
from copy import deepcopy
from datetime import datetime
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Inches, Pt, RGBColor

from mcgurk.plot.drawing import Picture
from mcgurk.report.analyses import Analyses
from mcgurk.report.manuscript.displays import PrintedFigure, PrintedTable, displays_of
from mcgurk.report.manuscript.method import method_of, references_of
from mcgurk.report.manuscript.results_prose import results_of

_FONT = "Times New Roman"
_BUILT_IN = ("Body Text", "Header", "Heading 1", "Heading 2")
_TEXT_INCHES = 6.5
_TALLEST_INCHES = 7.0
_INDENT = Inches(0.5)
# Of a table's cell.
_LETTER_INCHES = 0.066
_PADDING_INCHES = 0.18
_NARROWEST_INCHES = 0.6
_FIXED_DATE = datetime(2000, 1, 1)  # keeps the file the same from run to run
# A lone letter is a symbol unless it is quoted, or belongs to a possessive or an initial.
_SYMBOL = re.compile(r"(?<![\w“/'’-])(df|SD|[MtFpdbnmTD])(?=[12]?\b(?![”/'’-]))")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SIMULATED = (
    "These data are simulated. No person gave these responses, and nothing here is a finding about people."
)


def manuscript(study: Analyses, pictures: Mapping[str, Picture]) -> bytes:
    document = _new_document()
    displays = displays_of(study, list(pictures))
    _add_header(document, "Simulated data, page " if study.data.simulated else "")
    if study.data.simulated:
        document.add_paragraph(style="Note").add_run(_SIMULATED).bold = True
    document.add_heading("Method", 1)
    for heading, paragraphs in method_of(study).items():
        document.add_heading(heading, 2)
        for text in paragraphs:
            _write(document.add_paragraph(style="Body Text"), text)
    document.add_heading("Results", 1)
    for text in results_of(study, displays):
        _write(document.add_paragraph(style="Body Text"), text)
    if references := references_of(study):
        document.add_heading("References", 1).paragraph_format.page_break_before = True
    for opening, source, ending in references:
        paragraph = document.add_paragraph(opening, "Reference")
        paragraph.add_run(source).italic = True
        paragraph.add_run(ending)
    for display in displays:
        document.add_paragraph(display.label, "Display Number")
        document.add_paragraph(_legal(display.title), "Display Title")
        if isinstance(display, PrintedTable):
            _add_table(document, display)
        elif isinstance(display, PrintedFigure):
            _add_figure(document, pictures[display.chart], display.title)
        note = document.add_paragraph(style="Note")
        note.add_run("Note. ").italic = True
        _write(note, display.note)
    return _saved(document)


def _new_document() -> Any:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = "Method and Results", "", ""
    properties.created = properties.modified = _FIXED_DATE
    section = document.sections[0]
    section.left_margin = section.right_margin = Inches(1)

    # The template's other styles would fill the gallery, and python-docx looks through them for each paragraph.
    for unused in document.styles.element.xpath("w:style[not(@w:default)]"):
        unused.getparent().remove(unused)

    def style(name: str, *, size: int = 12, spacing: float = 2, **font: bool) -> Any:
        styles = document.styles
        found = (
            styles[name]
            if name in styles
            else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH, name in _BUILT_IN)
        )
        found.font.name, found.font.size, found.font.color.rgb = _FONT, Pt(size), RGBColor(0, 0, 0)
        found.font.bold, found.font.italic = font.get("bold"), font.get("italic")
        layout = found.paragraph_format
        layout.line_spacing = spacing
        layout.space_before = layout.space_after = Pt(0)
        return layout

    style("Normal")
    style("Body Text").first_line_indent = _INDENT
    style("Header", spacing=1).alignment = WD_ALIGN_PARAGRAPH.RIGHT
    for level, alignment in enumerate([WD_ALIGN_PARAGRAPH.CENTER, WD_ALIGN_PARAGRAPH.LEFT]):
        heading = style(f"Heading {level + 1}", bold=True)
        heading.alignment, heading.keep_with_next = alignment, True
        heading.element.get_or_add_pPr().append(parse_xml(f'<w:outlineLvl {nsdecls("w")} w:val="{level}"/>'))
    reference = style("Reference")
    reference.left_indent, reference.first_line_indent = _INDENT, -_INDENT
    style("Display Number", bold=True).page_break_before = True
    style("Display Title", italic=True)
    style("Note", spacing=1.5).space_before = Pt(6)
    cells = {name: style(f"Table {name}", size=9, spacing=1) for name in ("Words", "Numbers")}
    cells["Spanner"] = style("Table Spanner", size=9, spacing=1, italic=True)
    for cell in cells.values():
        cell.space_before = cell.space_after = Pt(2)
    cells["Numbers"].alignment = WD_ALIGN_PARAGRAPH.RIGHT
    cells["Spanner"].keep_with_next = True
    return document


def _add_header(document: Any, text: str) -> None:
    """With the page's number on the right."""
    paragraph = document.sections[0].header.paragraphs[0]
    paragraph.add_run(text)
    paragraph._p.append(
        parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
    )


def _legal(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)


def _write(paragraph: Any, text: str) -> None:
    """With the symbols of statistics in italics."""
    for place, piece in enumerate(_SYMBOL.split(_legal(text))):
        if piece:
            run = paragraph.add_run(piece)
            if place % 2:
                run.italic = True


def _add_table(document: Any, printed: PrintedTable) -> None:
    table = document.add_table(rows=3, cols=len(printed.headings))
    table.autofit = False
    # Word wants the properties in the schema's order.
    table._tbl.tblPr.insert_element_before(_rules("tblBorders", "top", "bottom"), "w:tblLayout")
    heading, plain, spanner = table.rows
    heading._tr.get_or_add_trPr().append(parse_xml(f"<w:tblHeader {nsdecls('w')}/>"))
    words, numbers, across = (document.styles[f"Table {kind}"] for kind in ("Words", "Numbers", "Spanner"))
    columns = zip(table.columns, heading.cells, plain.cells, _widths(printed), strict=True)
    for place, (column, top, cell, inches) in enumerate(columns):
        column.width = top.width = cell.width = Inches(inches)
        top.paragraphs[0].style = cell.paragraphs[0].style = words if place < printed.stubs else numbers
        top._tc.get_or_add_tcPr().append(_rules("tcBorders", "bottom"))
        _write(top.paragraphs[0], printed.headings[place])
        cell.paragraphs[0].add_run("–")
    whole = spanner.cells[0].merge(spanner.cells[-1]).paragraphs[0]
    whole.style = across
    whole.add_run("–")
    # Copying a row is many times quicker than adding one.
    for cells in printed.rows:
        row = deepcopy((spanner if len(cells) == 1 else plain)._tr)
        for element, text in zip(row.iter(qn("w:t")), cells, strict=True):
            element.text = _legal(text)
        table._tbl.append(row)
    table._tbl.remove(plain._tr)
    table._tbl.remove(spanner._tr)


def _rules(element: str, *sides: str) -> Any:
    lines = "".join(f'<w:{side} w:val="single" w:sz="6" w:color="000000"/>' for side in sides)
    return parse_xml(f"<w:{element} {nsdecls('w')}>{lines}</w:{element}>")


def _widths(printed: PrintedTable) -> list[float]:
    """In inches. Numbers get the room that they need, so that only words ever wrap."""
    columns = zip(*(row for row in printed.rows if len(row) > 1), strict=True)
    needed = [
        _PADDING_INCHES + _LETTER_INCHES * max(map(len, [*heading.split(), *cells]))
        for heading, cells in zip(printed.headings, columns, strict=True)
    ]
    words, numbers = needed[: printed.stubs], needed[printed.stubs :]
    room = max(_TEXT_INCHES - sum(numbers), _NARROWEST_INCHES * len(words))
    needed = [*(each * min(1, room / sum(words)) for each in words), *numbers]
    return [each * _TEXT_INCHES / sum(needed) for each in needed]


def _add_figure(document: Any, picture: Picture, title: str) -> None:
    width, height = picture.inches
    scale = min(1, _TEXT_INCHES / width, _TALLEST_INCHES / height)
    paragraph = document.add_paragraph(style="Note")
    shape = paragraph.add_run().add_picture(io.BytesIO(picture.png), width=Inches(scale * width))
    shape._inline.docPr.set("descr", _legal(title))


def _saved(document: Any) -> bytes:
    """python-docx stamps each part of the archive with the time, so they are packed again without it."""
    stamped, plain = io.BytesIO(), io.BytesIO()
    document.save(stamped)
    with zipfile.ZipFile(stamped) as source, zipfile.ZipFile(plain, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED, 1)
    return plain.getvalue()
