// What every page shares. Listeners sit on the document, so they also serve what Gradio adds later.

document.addEventListener("click", ({ target }) => {
  const { language, back, copy, print } = target.closest("button")?.dataset ?? {};
  if (language) {
    document.cookie = `intone_language=${language}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  }
  if (back !== undefined) history.back();
  if (print !== undefined) window.print();
  if (copy) navigator.clipboard.writeText(copy).then(() => target.classList.add("done"));
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Browsers give the clipboard only to HTTPS and loopback addresses.
for (const button of document.querySelectorAll("[data-copy]")) button.hidden = !navigator.clipboard;

// The server may be in another time zone.
for (const time of document.querySelectorAll("time[datetime]")) {
  const style = { dateStyle: "medium", timeStyle: "dateOnly" in time.dataset ? undefined : "short" };
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
}

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of target.form.querySelectorAll("[type=checkbox]")) box.checked = target.checked;
});

/** Starts the microphone, with the time shown in `clock`. Rejects if there is no microphone to use. */
async function startRecorder(clock) {
  // The browser's clean-up is made for calls, and blurs the quiet consonants that are being marked.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const started = Date.now();
  const tick = () => (clock.textContent = new Date(Date.now() - started).toISOString().slice(14, 19));
  const ticking = setInterval(tick, 250);
  const recorder = new MediaRecorder(stream);
  recorder.addEventListener("stop", () => {
    clearInterval(ticking);
    for (const track of stream.getTracks()) track.stop();
  });
  recorder.start();
  tick();
  return recorder;
}
