// How the file was read, and a form to overrule each guess. A dataset never changes, so that makes a new one.
import { schemas } from "../catalogue.js";
import { fill, h } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { dropZone } from "../ui/files.js";
import { words } from "../ui/format.js";
import { card, fold } from "../ui/parts.js";
import { actionButton, loaded, outlet } from "../ui/waiting.js";
import { sendTable, uploadOf } from "./uploading.js";

const SEPARATORS = { ",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space" };
const YES_OR_NO = [
  ["true", "yes"],
  ["false", "no"],
];
const SPOKEN = new Map([...Object.entries(SEPARATORS), ...YES_OR_NO, [".", "point"]]);
const OVERRIDES = [
  ["separator", "Separator", Object.values(SEPARATORS)],
  [
    "decimal",
    "Decimal mark",
    [
      [".", "point"],
      [",", "comma"],
    ],
  ],
  ["header", "First row is a header", YES_OR_NO],
  ["day_first", "Dates have the day first", YES_OR_NO],
  ["skip_rows", "Lines above the table"],
  ["encoding", "Encoding"],
  ["sheet", "Sheet"],
  ["missing", "A value that means a gap"],
];

export function readingCard(dataset) {
  const written = (value) => (Array.isArray(value) ? value.join(", ") : (SPOKEN.get(String(value)) ?? value));
  const guess = ([name, value]) => h("li", `${words(name)}: `, h("strong", written(value)));
  return card(
    "How it was read",
    null,
    h("ul.facts", Object.entries(dataset.format).map(guess)),
    fold("Correct a guess", () => loaded(() => corrections(dataset))),
  );
}

async function corrections({ id, columns }) {
  const earlier = uploadOf(id);
  const controls = OVERRIDES.map(([name, label, choices]) => {
    const control = choices ? select([["", "guess"], ...choices]) : h("input", { placeholder: "guess" });
    control.value = earlier?.query[name] ?? "";
    return { name, label, control };
  });
  const kinds = kindEditor(
    columns,
    (await schemas()).DatasetColumn.properties.kind.enum,
    earlier?.query.kinds ?? [],
  );
  const query = () => ({
    ...Object.fromEntries(controls.map(({ name, control }) => [name, control.value || null])),
    kinds: kinds.pairs(),
  });
  const messages = outlet();
  const again = earlier
    ? [
        h(
          "div",
          actionButton("button", "Read the file again", messages, () =>
            sendTable(earlier.file, null, query()),
          ),
        ),
        messages,
      ]
    : dropZone("Drop the file again", "The server keeps the table, not the file", (file, onProgress) =>
        sendTable(file, onProgress, query()),
      );
  return [
    h(
      ".fields.small",
      controls.map(({ label, control }) => field(label, control)),
    ),
    kinds,
    h("p.muted", "A dataset never changes, so reading the file again makes a new one."),
    again,
  ];
}

function kindEditor(columns, allKinds, earlier) {
  const changes = new Map(earlier.map((pair) => pair.split(/:(?=\w+$)/)));
  const kindOf = (name) => changes.get(name) ?? columns.find((each) => each.name === name).kind;
  const column = select(
    columns.map(({ name }) => name),
    null,
    { onchange: () => (kind.value = kindOf(column.value)) },
  );
  const kind = select(allKinds, kindOf(column.value), {
    onchange: () => list(changes.set(column.value, kind.value)),
  });
  const listed = h("ul.facts");
  const list = () =>
    fill(
      listed,
      [...changes].map(([name, chosen]) => h("li", `${name}: `, h("strong", chosen))),
    );
  list();
  const element = h(
    ".stack",
    h(".fields.two", field("Read the column", column), field("As the kind", kind)),
    listed,
  );
  return Object.assign(element, { pairs: () => [...changes].map((pair) => pair.join(":")) });
}
