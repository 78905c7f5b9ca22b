// Choosing a word of a passage or a chunk of a timeline: play it, and show what was found there.
(() => {
  const MARGIN_SECONDS = 0.06;
  let playing = null;

  function play(audio, { start, end }) {
    if (!audio || start === undefined) return;
    const turn = (playing = {});
    const stopAt = Number(end) + MARGIN_SECONDS;
    audio.currentTime = Math.max(0, start - MARGIN_SECONDS);
    // "timeupdate" fires too rarely to stop within a syllable.
    const watch = () => {
      if (playing !== turn || audio.paused) return;
      if (audio.currentTime >= stopAt) audio.pause();
      else requestAnimationFrame(watch);
    };
    audio.play().then(watch, () => {});
  }

  function pitchContour(text) {
    const values = text.split(" ").map(Number);
    const points = values.map((semitones, index) => {
      const x = 4 + (82 * index) / Math.max(1, values.length - 1);
      return `${x},${Math.min(54, Math.max(2, 28 - 2.6 * semitones))}`;
    });
    return `<svg class="pitch" viewBox="0 0 90 56"><path d="M0 28H90"/><polyline points="${points.join(" ")}"/></svg>`;
  }

  function element(tag, text) {
    return Object.assign(document.createElement(tag), { textContent: text });
  }

  function choose(mark) {
    const view = mark.closest(".playable");
    view.querySelector(".chosen")?.classList.remove("chosen");
    mark.classList.add("chosen");
    const [heading, ...lines] = mark.title.split("\n");
    const text = document.createElement("div");
    text.append(element("b", heading), ...lines.map((line) => element("span", line)));
    const findings = view.querySelector(".findings");
    const word = (mark.querySelector("ruby") ?? mark).firstChild?.nodeValue;
    findings.replaceChildren(...(word ? [element("strong", word)] : []), text);
    if (mark.dataset.pitch) findings.insertAdjacentHTML("beforeend", pitchContour(mark.dataset.pitch));
    const actions = view.querySelector(".word-actions");
    if (actions) {
      actions.hidden = mark.dataset.index === undefined;
      for (const input of actions.querySelectorAll("[name=word]")) input.value = mark.dataset.index ?? "";
    }
  }

  function chooseAndPlay(mark) {
    choose(mark);
    play(mark.closest(".playable").querySelector("audio"), mark.dataset);
  }

  document.addEventListener("click", ({ target }) => {
    const mark = target.closest("[data-marks] .mark");
    if (mark) chooseAndPlay(mark);
  });

  // The whole passage is one stop for the Tab key, however many words it has.
  document.addEventListener("keydown", (event) => {
    if (!event.target.matches("[data-marks]")) return;
    const marks = [...event.target.querySelectorAll(".mark")];
    const at = marks.findIndex((mark) => mark.classList.contains("chosen"));
    const moves = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: marks.length - 1 };
    if (event.key === "Enter" || event.key === " ") chooseAndPlay(marks[Math.max(at, 0)]);
    else if (marks[moves[event.key]]) {
      choose(marks[moves[event.key]]);
      marks[moves[event.key]].scrollIntoView({ block: "nearest" });
    } else return;
    event.preventDefault();
  });

  // An address ending in #word-12 opens with that word chosen.
  const [, index] = location.hash.match(/^#word-(\d+)$/) ?? [];
  const linked = document.querySelector(`.mark[data-index="${index}"]`);
  if (linked) {
    choose(linked);
    linked.scrollIntoView({ block: "center" });
  }
})();
