// The lead's pages.

// A page that answers a form would otherwise send it again on reload, and replace a link just handed out.
const tab = document.querySelector(".study-tabs [aria-current]");
history.replaceState(null, "", tab.pathname + location.search + location.hash);

document.addEventListener("submit", ({ target }) => {
  if ("slow" in target.dataset) target.querySelector("progress").hidden = false;
});
addEventListener("pageshow", () => {
  for (const progress of document.querySelectorAll("[data-slow] progress")) progress.hidden = true;
});

async function watch(job) {
  const reply = await fetch(job.dataset.job).catch(() => null);
  if (reply?.ok) {
    const { running, done, total } = await reply.json();
    if (!running) return location.reload();
    if (total) {
      Object.assign(job.querySelector("progress"), { max: total, value: done });
      job.querySelector("output").value = `${done} / ${total}`;
    }
  }
  setTimeout(watch, 700, job);
}
document.querySelectorAll("[data-job]").forEach(watch);
