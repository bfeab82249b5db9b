"""The rows of an xlsx workbook."""

import datetime
import io
import re
import zipfile
from typing import Any

from bayesnet.data.formats.files import File, parsing
from bayesnet.data.formats.rows import Sheet, filled_rows
from bayesnet.data.ids import composed
from bayesnet.data.limits import MAX_BYTES, check_size
from bayesnet.process import ignoring


def workbook_sheets(file: File) -> dict[str, Sheet]:
    import openpyxl

    with parsing("xlsx"), ignoring(module="openpyxl"):  # about styles and extensions
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()), MAX_BYTES, "bytes")
        sheets = {}
        for sheet in openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some writers declare them wrongly
            rows = ([_cell_text(cell) for cell in row] for row in sheet.iter_rows())
            sheets[sheet.title] = Sheet(filled_rows(enumerate(rows, 1)), aligned=True)
        return sheets


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # the id 007, as the sheet shows it
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else composed(str(value))
