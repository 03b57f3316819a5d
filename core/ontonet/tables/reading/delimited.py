"""CSV and its relatives."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse, islice

from ontonet.errors import InputError
from ontonet.tables.column import Column
from ontonet.tables.reading.dialect import LINE, choose_separator, split_rows
from ontonet.tables.reading.layout import (
    TOP_ROWS,
    Layout,
    Row,
    count_footer,
    find_layout,
    is_blank,
    is_empty,
    name_columns,
    note_empty_rows,
    without_repeated_header,
)
from ontonet.tables.reading.options import Content, Request
from ontonet.tables.reading.settling import choose_grouping, settle

BULK_BYTES = 1 << 18  # from here, Arrow's parser repays the time that importing it takes
FOOTER_LINES = 12


def read_delimited(data: Content, request: Request) -> list[Column]:
    options = request.options
    separator = options.separator or choose_separator(data, options.skip_rows or 0)
    request.format.update(type="delimited", separator=separator)
    skipped = options.skip_rows or 0
    below_skipped = split_rows(data, separator, skipped + 1, _after_lines(data, skipped))
    top = list(islice(filterfalse(is_empty, below_skipped), TOP_ROWS))
    layout = find_layout(top, request)
    request.limits.check_shape(0, layout.shortest)
    sample = [row.cells for row in top if row.line >= layout.first_line]
    grouping = choose_grouping(sample, request, separator)
    start = _after_lines(data, layout.first_line - 1)
    end = _before_footer(data, start, separator, layout, request)

    def rows() -> Iterator[Sequence[str]]:
        return _regular(split_rows(data, separator, layout.first_line, start, end), layout, request)

    if end - start < BULK_BYTES:
        columns = [
            Column.from_values(name, cells)
            for name, cells in zip(layout.names, zip(*rows(), strict=True), strict=False)
        ]
    else:
        from ontonet.tables.reading.bulk import read_bulk

        columns = read_bulk(
            memoryview(data)[start:end], rows, layout, data.find(b'"', start) >= 0, grouping, request
        )
    columns = without_repeated_header(columns, request)
    return name_columns([settle(column, grouping, request) for column in columns], request)


def _after_lines(data: Content, count: int) -> int:
    end = 0
    for line in islice(LINE.finditer(data), min(count, len(data))):
        end = line.end()
    return end


def _before_footer(data: Content, start: int, separator: str, layout: Layout, request: Request) -> int:
    end = len(data)
    while end > start:  # there can be any number of rows of bare separators
        block = data[max(start, end - 65_536) : end]
        kept = len(block.rstrip(b" \t\r\n" + separator.encode()))
        end -= len(block) - kept
        if kept:
            break
    end = match.end() if (match := LINE.match(data, end)) else end
    tail_start = max(start, end - 65_536)
    lines = data[tail_start:end].splitlines(keepends=True)[tail_start > start :][-FOOTER_LINES:]
    if any(line.count(b'"') % 2 for line in lines):  # then a line need not be a row
        return end
    bottom = [row for line in lines for row in split_rows(line, separator)]
    return end - sum(map(len, lines[len(lines) - count_footer(bottom, layout, request) :]))


def _regular(rows: Iterator[Row], layout: Layout, request: Request) -> Iterator[Sequence[str]]:
    """Each row that holds something, at the table's width."""
    width, n_rows, n_empty = len(layout.names), 0, 0
    for line, cells in rows:
        if width == 1:  # here an empty row is a gap, and skipping it would shift every prediction
            cells = cells or [""]
        elif not "".join(cells).strip():
            n_empty += 1
            continue
        if len(cells) != width:
            if len(cells) < layout.shortest or not all(map(is_blank, cells[width:])):
                raise InputError(
                    f"Line {line} has {len(cells)} field{'s' * (len(cells) > 1)} where {layout.shortest} are "
                    f"expected, with the separator {request.format['separator']!r}. Correct the line, or set "
                    "separator or skip_rows."
                )
            cells = [*cells, *[""] * width][:width]
        n_rows += 1
        request.limits.check_shape(n_rows, layout.shortest)
        yield cells
    note_empty_rows(n_empty, request)
