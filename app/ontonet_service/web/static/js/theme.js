// Light or dark: the system's choice, until the button overrides it.
const KEY = "ontonet-theme";

export function startTheme(button) {
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.style.colorScheme = localStorage.getItem(KEY) ?? "";
  button.onclick = () => {
    const next = (root.style.colorScheme || system()) === "dark" ? "light" : "dark";
    root.style.colorScheme = next === system() ? "" : next;
    localStorage.setItem(KEY, root.style.colorScheme);
  };
}
