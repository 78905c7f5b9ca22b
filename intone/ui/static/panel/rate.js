// An expert's queue. The page moves on only once the server has saved the rating.
const $ = (id) => document.getElementById(id);
const { listen, heardShare } = $("rating").dataset;
const player = $("player");
const scales = [...document.querySelectorAll(".scale")];
const sounds = new Map();
let queue, card, chosen, heard, saving;

async function call(path, options) {
  const reply = await fetch(`${location.pathname}/${path}`, options).catch(() => null);
  if (reply?.ok) return reply;
  const refusal = await reply?.json().catch(() => null);
  throw Object.assign(new Error(refusal?.error ?? $("error").dataset.offline), { refused: !!refusal });
}

function report(error) {
  $("error").hidden = !error;
  $("error").textContent = error?.message ?? "";
}

function sound(id) {
  if (!sounds.has(id)) {
    const loading = call(`audio/${id}`).then(async (reply) => URL.createObjectURL(await reply.blob()));
    loading.catch(() => sounds.delete(id));
    sounds.set(id, loading);
  }
  return sounds.get(id);
}

async function play() {
  const { id } = card;
  try {
    const url = await sound(id);
    if (card?.id !== id) return;
    if (player.src !== url) player.src = url;
    player.play().catch(() => {}); // A browser may wait for a first key press or tap.
  } catch (error) {
    report(error);
  }
}

function showQueue(latest) {
  const { last, current, next, round, done, total } = (queue = latest);
  for (const [id, loading] of sounds) {
    if ([last, current, next].some((kept) => kept?.id === id)) continue;
    loading.then(URL.revokeObjectURL, () => {});
    sounds.delete(id);
  }
  $("place").hidden = $("progress").hidden = !total;
  $("round").textContent = round;
  $("count").textContent = `${done} / ${total}`;
  Object.assign($("progress"), { max: total || 1, value: done });
  if (last) {
    const given = scales.map((scale) => last.answer[scale.dataset.scale]);
    $("saved").textContent = given[0] === null ? $("saved").dataset.cannot : given.join(" / ");
    $("feedback").hidden = last.reference === null;
    $("reference").textContent = last.reference;
  }
  showCard(current);
  if (next) sound(next.id);
}

function showCard(shown) {
  card = shown;
  chosen = {};
  heard = card?.answer?.fluency != null;
  player.removeAttribute("src");
  player.load();
  $("card").hidden = !card;
  $("idle").hidden = !!card;
  $("last").hidden = !queue.last || !!card?.answer;
  // Or Space would press the last button again.
  if (document.activeElement.matches("button, input")) document.activeElement.blur();
  if (!card) return;
  $("practice").hidden = !card.practice;
  $("correcting").hidden = !card.answer;
  $("note").value = card.answer?.note ?? "";
  Object.assign($("passage"), { textContent: card.passage, lang: card.language, scrollTop: 0 });
  showScales();
  play();
}

function openScale() {
  return scales.find((scale) => !(scale.dataset.scale in chosen));
}

function showScales() {
  $("unheard").hidden = heard;
  $("heard").hidden = !heard;
  for (const scale of scales) {
    scale.disabled = !heard;
    scale.classList.toggle("open", heard && scale === openScale());
    for (const button of scale.elements) {
      button.ariaPressed = Number(button.value) === chosen[scale.dataset.scale];
    }
  }
}

function choose(scale, rating) {
  if (!heard || saving) return;
  chosen[scale.dataset.scale] = rating;
  showScales();
  if (!openScale()) save(chosen);
}

async function save(ratings) {
  if (saving) return;
  saving = true;
  const body = JSON.stringify({ ...ratings, note: $("note").value, correction: !!card.answer });
  try {
    const options = { method: "POST", headers: { "content-type": "application/json" }, body };
    showQueue(await (await call(`ratings/${card.id}`, options)).json());
    report(null);
  } catch (error) {
    chosen = {};
    showScales();
    // The round may have closed, or another window moved on.
    if (error.refused) await load();
    report(error);
  }
  saving = false;
}

async function load() {
  try {
    const latest = await (await call("queue")).json();
    if (!card || latest.current?.id !== card.id) showQueue(latest);
  } catch (error) {
    report(error);
  }
}

// Stretches that were skipped are not among those played.
player.addEventListener("timeupdate", () => {
  const { played, duration } = player;
  let seconds = 0;
  for (let index = 0; index < played.length; index++) seconds += played.end(index) - played.start(index);
  if (heard || !(seconds >= Math.min(listen, heardShare * duration))) return;
  heard = true;
  showScales();
});

document.addEventListener(
  "play",
  ({ target }) => document.querySelectorAll("audio").forEach((audio) => audio !== target && audio.pause()),
  true,
);

for (const scale of scales) {
  scale.addEventListener("click", ({ target }) => target.value && choose(scale, Number(target.value)));
}
$("cannot").onclick = () => save({ fluency: null });
$("correct").onclick = () => saving || showCard(queue.last);
$("cancel").onclick = () => saving || showCard(queue.current);

document.addEventListener("keydown", (event) => {
  const { target, repeat, ctrlKey, metaKey, altKey, isComposing } = event;
  const key = event.key.toLowerCase();
  if (repeat || ctrlKey || metaKey || altKey || isComposing) return;
  if (target === $("note")) {
    if (key === "enter" || key === "escape") target.blur();
    return;
  }
  const button = $({ c: "cannot", b: "correct", escape: "cancel" }[key]);
  if (button?.offsetParent) button.click();
  else if (!card) return;
  else if (/^[\dt+]$/.test(key)) choose(openScale(), /\d/.test(key) ? Number(key) : 10);
  else if (key === "n") $("note").focus();
  else if (key === "r") (player.currentTime = 0), play();
  else if (key === " " && !target.matches("button, audio")) player.paused ? play() : player.pause();
  else return;
  event.preventDefault();
});

load();
