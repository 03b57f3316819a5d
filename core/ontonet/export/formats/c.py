"""One C99 file that allocates nothing and keeps no state."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from typing import TYPE_CHECKING

from ontonet.explain.wording import printable
from ontonet.export.expression import Term
from ontonet.export.printer import Printer, breaks_outside_brackets, filled, indented, listed
from ontonet.export.program import Field, Program, Step, walk
from ontonet.export.tracing import trace

if TYPE_CHECKING:
    from ontonet.model import Model

LONGEST_FUNCTION = 1_500  # operations and operands
HELPERS = {
    "square": "static double square(double a) { return a * a; }",
    "logistic": "static double logistic(double a) { return 1.0 / (1.0 + exp(-a)); }",
    "tanh": "/* Twice as fast as tanh, and within 3e-16 of it. */\n"
    "static double fast_tanh(double a) { return 2.0 / (1.0 + exp(-2.0 * a)) - 1.0; }",
    "at_least": "static double at_least(double a, double bound) { return a > bound ? a : bound; }",
    "at_most": "static double at_most(double a, double bound) { return a < bound ? a : bound; }",
    "fill": "static double fill(double a, double substitute) { return isnan(a) ? substitute : a; }",
}
LEVEL_READER = r"""
struct level { const char *name; int code; };

static size_t padding_at(const char *text) {
    if (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n') return 1;
    return text[0] == '\302' && text[1] == '\240' ? 2 : 0;
}

/* Orders the n bytes of text against a name, as strcmp does. */
static int compare(const char *text, size_t n, const char *name, int any_case) {
    for (size_t i = 0; i < n; i++) {
        int c = (unsigned char)text[i];
        if (any_case && c >= 'A' && c <= 'Z') c += 'a' - 'A';
        if (c != (unsigned char)name[i]) return c - (unsigned char)name[i];
    }
    return name[n] ? -1 : 0;
}

/* A level's code, or 0. Padding, the case of true and false, and a fraction's last zeros do not count. */
static int code_of(const char *text, const struct level *sorted, size_t count, int any_case) {
    size_t n = 0, low = 0, high = count;
    if (!text) text = "";
    while (padding_at(text)) text += padding_at(text);
    for (size_t i = 0; text[i];) {
        if (padding_at(text + i)) i += padding_at(text + i);
        else n = ++i;
    }
    if (n && text[n - 1] == '0') {
        const char *digits = text + (*text == '-');
        const char *point = digits + (*digits == '0' ? 1 : strspn(digits, "0123456789"));
        if (point > digits && *point == '.' && point + 1 + strspn(point + 1, "0123456789") == text + n) {
            while (text[n - 1] == '0') n--;
            if (text[n - 1] == '.') n--;
        }
    }
    any_case = any_case || !compare(text, n, "true", 1) || !compare(text, n, "false", 1);
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = compare(text, n, sorted[middle].name, any_case);
        if (!order) return sorted[middle].code;
        if (order < 0) high = middle;
        else low = middle + 1;
    }
    return 0;
}
"""
ARGUMENTS = "const double *numbers, const char *const *levels"
CLASSIFIER = """
const char *const ontonet_classes[{count}] = {{{labels}}};

/* The predicted class, as a position in ontonet_classes. */
int ontonet_classify({arguments}) {{
    double probabilities[{count}];
    ontonet_predict(numbers, levels, probabilities);
{choice}
}}
"""
LIKELIEST = """\
int best = 0;
for (int i = 1; i < {count}; i++) {{
    if (probabilities[i] > probabilities[best]) best = i;
}}
return best;"""


class _C(Printer):
    templates = Printer.templates | {
        "arctan": "atan({0})",
        "tanh": "fast_tanh({0})",
        "absolute": "fabs({0})",
        "missing": "isnan({0})",
        "flag": "({0} ? 1.0 : 0.0)",
        "where": "{0} ? {1} : {2}",
    }

    def __init__(self, fields: list[Field]) -> None:
        self.places = {
            field: f"{array}[{position}]"
            for array, has_levels in (("numbers", False), ("levels", True))
            for position, field in enumerate(each for each in fields if each.has_levels == has_levels)
        }
        self.level_lists: list[str] = []
        self.tables: list[str] = []
        self.in_parts = False  # then the steps are members of a struct, not local variables

    def step(self, step: Step) -> str:
        return f"v->{step.name}" if self.in_parts else step.name

    def read(self, field: Field) -> str:
        if not field.has_levels:
            return self.places[field]
        # No C string holds a NUL, so such a level can never arrive.
        names = sorted((name for name in field.codes if "\0" not in name), key=_utf8) or [""]
        entries = listed([f"{{{_string(name)}, {field.codes.get(name, 0)}}}" for name in names])
        array = f"LEVELS_{len(self.level_lists) + 1}"
        self.level_lists.append(f"static const struct level {array}[] = {{{entries}}};")
        return f"code_of({self.places[field]}, {array}, {len(names)}, {int(field.any_case)})"

    def lookup(self, code: Term, values: Sequence[float]) -> str:
        array = f"TABLE_{len(self.tables) + 1}"
        self.tables.append(f"static const double {array}[] = {{{listed(list(map(repr, values)))}}};")
        return f"{array}[{self.show(code)}]"

    def largest(self, operands: list[str]) -> str:
        if len(operands) == 1:
            return operands[0]
        middle = len(operands) // 2
        return f"fmax({listed([self.largest(operands[:middle]), self.largest(operands[middle:])])})"

    def statement(self, step: Step, value: str) -> str:
        target = self.step(step) if self.in_parts else f"const {_declaration(step)}"
        return f"{target} =\n{indented(value)};" if breaks_outside_brackets(value) else f"{target} = {value};"

    def comment(self, text: str) -> str:
        return f"/* {_remark(text)} */"


def write(model: "Model") -> str:
    program = trace(model)
    printer = _C(program.fields)
    functions = _functions(program, printer)
    used = {term.operation for step in program.steps for term in walk(step.value)}
    parts = [
        _header(program, printer),
        "#include <math.h>" + "\n#include <string.h>" * bool(printer.level_lists),
        "\n".join(text for operation, text in HELPERS.items() if operation in used),
        LEVEL_READER.strip() * bool(printer.level_lists),
        *printer.level_lists,
        *printer.tables,
        *functions,
        _classifier(program).strip() if program.labels else "",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _functions(program: Program, printer: _C) -> list[str]:
    """One function if the model is small. Compiling takes time that grows faster than a function's length."""
    lengths = accumulate(sum(1 for _ in walk(step.value)) for step in program.steps)
    runs = groupby(zip(program.steps, lengths, strict=True), lambda pair: pair[1] // LONGEST_FUNCTION)
    parts = [[step for step, _ in run] for _, run in runs]
    printer.in_parts = len(parts) > 1
    bodies = [f"(void)numbers, (void)levels;\n\n{printer.steps(part)}" for part in parts]
    results = [f"out[{i}] = {printer.step(step)};" for i, step in enumerate(program.outputs)]
    entry = f"void ontonet_predict({ARGUMENTS}, double *out)"
    if not printer.in_parts:
        return [_block(entry, *bodies, *results)]
    names = [f"part_{number}" for number in range(1, len(parts) + 1)]
    signature = f"({ARGUMENTS}, struct values *v)"
    return [
        _block("struct values", filled([f"{_declaration(step)};" for step in program.steps])) + ";",
        *(_block(f"static void {name}{signature}", body) for name, body in zip(names, bodies, strict=True)),
        "/* Calling them through a volatile pointer keeps the compiler from joining them again. */\n"
        f"static void (*volatile const PARTS[]){signature} = {{{listed(names)}}};",
        _block(
            entry,
            "struct values values, *v = &values;",
            f"for (int i = 0; i < {len(parts)}; i++) PARTS[i](numbers, levels, v);",
            *results,
        ),
    ]


def _block(head: str, *lines: str) -> str:
    return f"{head} {{\n" + indented("\n".join(lines)) + "\n}"


def _declaration(step: Step) -> str:
    return f"{'int' if step.name.startswith('code') else 'double'} {step.name}"


def _header(program: Program, printer: _C) -> str:
    lines = [
        program.title,
        "Exported by Ontonet. Link with -lm, and do not use -ffast-math, which hides NaN.",
        "",
    ]
    for field, place in printer.places.items():
        lines.append(f"{place:<12} {field.name}{' (days since 1970-01-01)' * (field.source.kind == 'date')}")
    meanings = [f"the probability of {label}" for label in program.labels] or ["the prediction"]
    lines += [f"{f'out[{i}]':<12} {meaning}" for i, meaning in enumerate(meanings)]
    lines += ["", "A gap is NaN among the numbers and NULL among the levels, which are UTF-8."]
    return "/*\n" + "".join(f" * {_remark(line)}".rstrip() + "\n" for line in lines) + " */"


def _classifier(program: Program) -> str:
    count = len(program.labels)
    choice = f"return probabilities[1] > {program.threshold!r};"
    return CLASSIFIER.format(
        count=count,
        labels=listed([_string(str(label)) for label in program.labels]),
        arguments=ARGUMENTS,
        choice=indented(LIKELIEST.format(count=count) if program.threshold is None else choice),
    )


def _utf8(text: str) -> bytes:
    return text.encode(errors="surrogatepass")


def _string(text: str) -> str:
    """Octal escapes end after three digits, unlike hexadecimal ones. Two question marks begin a trigraph."""
    plain = (chr(byte) if 32 <= byte < 127 else f"\\{byte:03o}" for byte in _utf8(text))
    return '"' + "".join(f"\\{each}" if each in ('"', "\\", "?") else each for each in plain) + '"'


def _remark(text: str) -> str:
    """Text that cannot open or close a comment, or join lines."""
    text = printable(text).replace("*/", "* /").replace("/*", "/ *").replace("?/", "? /")
    return text + "." * text.rstrip().endswith("\\")
