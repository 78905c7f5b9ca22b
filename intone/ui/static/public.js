// The recording on the Reading and Emotion pages. It stays in the browser and is sent with each analysis,
// so the server can delete it at once and the user can still try other options.
const recordingInput = (() => {
  const part = (selector) => document.querySelector(`.recording-input ${selector}`);
  let file, recorder, recorded;

  function choose(chosen) {
    if (!chosen) return;
    file = chosen;
    const preview = part("audio");
    URL.revokeObjectURL(preview.src);
    preview.onerror = () => (preview.hidden = true); // The server reads formats that browsers do not.
    Object.assign(preview, { src: URL.createObjectURL(file), hidden: false });
    part("[data-chosen]").textContent = file.name;
  }

  function showRecording(on) {
    part("[data-record]").hidden = on;
    part("[data-stop]").hidden = !on;
  }

  async function record() {
    part("[data-record]").disabled = true;
    recorder = await startRecorder(part("[data-clock]")).catch(() => null);
    part("[data-record]").disabled = false;
    part("[data-no-microphone]").hidden = Boolean(recorder);
    if (!recorder) return;
    for (const audio of document.querySelectorAll("audio")) audio.pause();
    showRecording(true);
    recorded = new Promise((resolve) => {
      recorder.ondataavailable = ({ data }) => {
        const extension = data.type.match(/\/(\w+)/)?.[1] ?? "webm";
        const name = document.querySelector(".recording-input").dataset.recordingName;
        choose(new File([data], `${name}.${extension}`, { type: data.type }));
        showRecording(false);
        resolve();
      };
    });
  }

  async function tryExample({ example, passage }) {
    choose(new File([await (await fetch(example)).blob()], example.split("/").pop()));
    const box = document.querySelector("#passage textarea");
    if (box) {
      box.value = passage;
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
    setTimeout(() => document.querySelector("#analyse").click());
  }

  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-record]")) record();
    if (target.closest("[data-stop]")) recorder.stop();
    if (target.dataset.example) tryExample(target.dataset);
  });
  document.addEventListener("change", ({ target }) => {
    if (!target.matches(".recording-input input")) return;
    choose(target.files[0]);
    target.value = "";
  });
  for (const type of ["dragover", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!part("input") || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      choose(event.dataTransfer.files[0]);
    });
  }

  /** Uploads the recording, and resolves to what the server's handler takes in its place. */
  async function send() {
    recorder?.stop();
    await recorded;
    if (!file) return "{}";
    const body = new FormData();
    body.append("files", file, "recording");
    document.body.classList.add("uploading");
    try {
      const answer = await (await fetch("/gradio_api/upload", { method: "POST", body })).json();
      return JSON.stringify({ path: answer[0], orig_name: file.name, error: answer.error });
    } catch {
      return JSON.stringify({ path: "lost" });
    } finally {
      document.body.classList.remove("uploading");
    }
  }

  function showResult() {
    document.querySelector("#result").scrollIntoView({ behavior: "smooth", block: "nearest" });
  }

  // A visitor's long recording is not sent back, so it plays from the browser's own file.
  new MutationObserver(() => {
    const audio = document.querySelector("#result audio:not([src])");
    if (audio) audio.src = URL.createObjectURL(file);
  }).observe(document.body, { childList: true, subtree: true });

  return { send, showResult };
})();
