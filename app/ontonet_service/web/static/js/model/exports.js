// The model in every form that it can be taken away in.
import { h } from "../ui/dom.js";
import { select } from "../ui/fields.js";
import { save } from "../ui/files.js";
import { card } from "../ui/parts.js";
import { actionButton, outlet } from "../ui/waiting.js";

const TEXTS = new Map([
  ["json", ["Model file", "For the library and the command line"]],
  ["python", ["Python", "Needs only the standard library"]],
  ["c", ["C", "One function"]],
  ["sql", ["SQL", "One query over a table named input"]],
  ["onnx", ["ONNX", "One input for each column"]],
  ["latex", ["LaTeX", "The formula, typeset"]],
  ["text", ["Text", "Every rule and the exact formula"]],
]);

export function exportsCard({ id, formats, dialects }, source) {
  const messages = outlet();
  const dialect = select(dialects, null, { "aria-label": "SQL dialect" });

  function line(title, use, extension, load, control) {
    const download = async () => save(await load(), `${id ? `model_${id}` : "model"}.${extension}`);
    const button = actionButton("button", `.${extension}`, messages, download);
    button.ariaLabel = `Download ${title}`;
    return h("li", h("div", h("strong", title), h("small", use)), control, button);
  }

  const lines = Object.entries(formats).map(([format, extension]) => {
    const [title, use] = TEXTS.get(format) ?? [format];
    const load = () => source.export(format, format === "sql" ? { dialect: dialect.value } : {});
    return line(title, use, extension, load, format === "sql" && dialect);
  });
  const report = source.report && line("Report", "This page, with no server", "html", source.report);
  return card(
    "Exports",
    "Each takes raw column values, and gives the same predictions.",
    h("ul.exports", lines, report),
    messages,
  );
}
