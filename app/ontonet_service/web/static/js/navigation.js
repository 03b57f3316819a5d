// The addresses of the pages.
export const address = (section, id) => (id ? `#/${section}/${encodeURIComponent(id)}` : `#/${section}`);

export function go(section, id) {
  location.hash = address(section, id);
}

export function refresh() {
  dispatchEvent(new Event("pagestale"));
}
