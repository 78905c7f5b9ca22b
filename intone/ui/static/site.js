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

// The server may be in another time zone.
for (const time of document.querySelectorAll("time[datetime]")) {
  const style = { dateStyle: "medium", timeStyle: "dateOnly" in time.dataset ? undefined : "short" };
  time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang, style);
}
