// What the class pages share: parts that keep themselves up to date, forms, and uploading.

const POLL_MILLISECONDS = 1500;

async function refreshLiveParts() {
  const response = await fetch(location.href, { headers: { accept: "text/html" } });
  if (!response.ok) return location.reload();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelectorAll("[data-live]");
  document.querySelectorAll("[data-live]").forEach((part, index) => {
    // Replacing a part would throw away what the teacher is choosing or typing in it.
    if (part.querySelector(":is(select, input):focus, details[open]")) part.dataset.pending = "";
    else part.replaceWith(fresh[index]);
  });
}

(async () => {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    // A server that is restarting is asked again next time.
    if (!document.hidden && document.querySelector("[data-pending]")) await refreshLiveParts().catch(() => {});
  }
})();

// Resolves to the answer, or rejects with the server's sentence, which is empty if there was no answer.
function postForm(url, body, onProgress) {
  return new Promise((resolve, reject) => {
    const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onloadend = () => (request.status === 200 ? resolve(request.response) : reject(request.response?.error ?? ""));
    request.open("POST", url);
    request.send(body);
  });
}

function say(notice, text, kind = "") {
  Object.assign(notice, { hidden: !text, textContent: text, className: `notice ${kind}` });
}

// These forms show an error beside what was typed, so that a pasted roster or passage is not lost.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-in-place]")) return;
  event.preventDefault();
  if (form.inert) return;
  const body = new FormData(form);
  form.inert = true;
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  form.inert = false;
  if (!response) return form.submit();
  if (response.ok) return response.url === location.href.split("#")[0] ? location.reload() : location.assign(response.url);
  const notice = form.querySelector(".notice") ?? form.appendChild(document.createElement("p"));
  notice.role = "alert";
  say(notice, (await response.json()).error, "error");
  notice.scrollIntoView({ block: "nearest" });
});

const dropZone = document.querySelector("[data-drop]");

async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [[file, entry.fullPath.slice(1)]];
  }
  const reader = entry.createReader();
  const found = [];
  for (let batch; (batch = await new Promise((resolve) => reader.readEntries(resolve))).length; ) {
    for (const child of batch) if (!child.name.startsWith(".")) found.push(...(await filesUnder(child)));
  }
  return found;
}

// One request a file, so that each is safe as soon as it has arrived.
async function upload(files) {
  const [notice, progress] = [".notice", "progress"].map((part) => dropZone.querySelector(part));
  const counts = { added: 0, alreadyHere: 0 };
  const leftOut = [];
  say(notice, notice.dataset.sending);
  Object.assign(progress, { hidden: false, max: files.length, value: 0 });
  window.onbeforeunload = () => true;
  for (const [index, [file, name]] of files.entries()) {
    const body = new FormData();
    body.append("file", file, name);
    try {
      const answer = await postForm(dropZone.dataset.drop, body, (share) => (progress.value = index + share));
      for (const key in counts) counts[key] += answer[key];
      leftOut.push(...answer.leftOut);
    } catch (reason) {
      leftOut.push(`${name}: ${reason || notice.dataset.failed}`);
    }
  }
  window.onbeforeunload = null;
  progress.hidden = true;
  const told = Object.keys(counts).filter((key) => key === "added" || counts[key]);
  const summary = told.map((key) => notice.dataset[key].replace("#", counts[key])).join(" ");
  say(notice, [summary, ...leftOut].join("\n"), leftOut.length ? "warning" : "success");
  dropZone.classList.remove("roomy");
  await refreshLiveParts();
}

if (dropZone) {
  dropZone.querySelector("[type=file]").addEventListener("change", ({ target }) => {
    const files = [...target.files].map((file) => [file, file.name]);
    target.value = "";
    if (files.length) upload(files);
  });
  // The whole page takes a drop, or a near miss would make the browser leave it to play the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      event.preventDefault();
      dropZone.classList.toggle("over", type === "dragover");
    });
  }
  document.addEventListener("drop", async ({ dataTransfer }) => {
    const items = [...dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => {
      const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
      return entry?.isDirectory ? filesUnder(entry) : [[file, file.name]];
    });
    if (items.length) upload((await Promise.all(found)).flat());
  });
}
