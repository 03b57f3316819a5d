// The HTTP API. A failure is an Error with the server's own message and the reply's `status`.
const NO_ANSWER = "The server is not answering. Check that it is running, then try again.";
const RETRY_MS = 2000;

/** A template tag that keeps each value within one segment of the path. */
export const path = (parts, ...values) => String.raw(parts, ...values.map(encodeURIComponent));

function url(resource, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value ?? []].flat().map((v) => [name, v]));
  return `api/v1/${resource}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
}

async function checked(reply) {
  if (reply.ok) return reply;
  const problem = await reply.json().catch(() => ({}));
  const message = problem.detail ?? `The server answered with status ${reply.status}.`;
  throw Object.assign(new Error(message), { status: reply.status });
}

export async function request(method, resource, { query, body, headers } = {}) {
  const options = body
    ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } }
    : { headers };
  const reply = await fetch(url(resource, query), { method, ...options }).catch(() => {
    throw new Error(NO_ANSWER);
  });
  return checked(reply);
}

export const get = async (resource, query) => (await request("GET", resource, { query })).json();
export const post = async (resource, body, query) =>
  (await request("POST", resource, { body, query })).json();

/** Sends a file with XMLHttpRequest, since `fetch` cannot tell how far an upload has got. */
export function upload(resource, file, { query, accept = "application/json", onProgress } = {}) {
  return new Promise((resolve, reject) => {
    const form = new FormData();
    form.append("file", file);
    const xhr = new XMLHttpRequest();
    xhr.open("POST", url(resource, query));
    xhr.setRequestHeader("Accept", accept);
    xhr.responseType = "blob";
    xhr.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    xhr.onerror = () =>
      reject(new Error("The file was not sent. It may be a folder, or the server is down."));
    xhr.onload = () => {
      const headers = { "X-Warnings": xhr.getResponseHeader("X-Warnings") ?? "[]" };
      resolve(checked(new Response(xhr.response, { status: xhr.status, headers })));
    };
    xhr.send(form);
  });
}

/** Passes events to `handlers` by type until `signal` aborts. After a refusal it starts from the first. */
export function follow(resource, handlers, signal) {
  if (signal.aborted) return;
  const source = new EventSource(url(resource));
  signal.addEventListener("abort", () => source.close());
  for (const [type, handle] of Object.entries(handlers)) {
    source.addEventListener(type, (event) => handle(event.data && JSON.parse(event.data)));
  }
  source.addEventListener("error", () => {
    if (source.readyState === EventSource.CLOSED) setTimeout(follow, RETRY_MS, resource, handlers, signal);
  });
}
