// Recording in the page: one pupil at home, or a class in turn.
(() => {
  const form = document.querySelector(".recorder");
  const notice = form.querySelector(".notice");
  const pupils = form.elements.pupil_id;
  const control = (name) => form.querySelector(`[data-${name}]`);
  let recorder, unsent;

  function show(...names) {
    for (const name of ["record", "stop", "discard", "resend", "instead"]) control(name).hidden = !names.includes(name);
    window.onbeforeunload = names.includes("record") ? null : () => true;
  }

  function nextPupil() {
    const options = [...pupils.options];
    const fromHere = [...options.slice(pupils.selectedIndex), ...options];
    const next = fromHere.find((option) => !("done" in option.dataset));
    if (next) next.selected = true;
    return next;
  }

  function saved() {
    if (!pupils) {
      say(notice, "");
      window.scrollTo(0, 0);
      return refreshLiveParts();
    }
    const [option] = pupils.selectedOptions;
    const name = option.text.replace(/ ✓$/, "");
    option.text = `${name} ✓`;
    option.dataset.done = "";
    const text = form.dataset.saved.replace("#", () => name);
    say(notice, nextPupil() ? text : `${text} ${form.dataset.allDone}`, "success");
  }

  async function send(recording) {
    unsent = recording;
    const body = new FormData(form);
    body.append("file", recording, "recording");
    show();
    say(notice, notice.dataset.sending);
    try {
      await postForm(form.action, body);
    } catch (reason) {
      say(notice, reason || notice.dataset.failed, "error");
      return show("resend", "discard");
    }
    show("record", "instead");
    saved();
  }

  async function record() {
    show();
    try {
      recorder = await startRecorder(control("clock"));
    } catch {
      show("record", "instead");
      return say(notice, notice.dataset.noMicrophone, "warning");
    }
    recorder.ondataavailable = ({ data }) => send(data);
    say(notice, "");
    show("stop", "discard");
  }

  control("record").onclick = record;
  control("stop").onclick = () => recorder.stop();
  control("resend").onclick = () => send(unsent);
  control("discard").onclick = () => {
    if (recorder) recorder.ondataavailable = null;
    recorder?.stop();
    say(notice, "");
    show("record", "instead");
  };
  control("instead").onchange = ({ target }) => {
    if (target.files[0]) send(target.files[0]);
    target.value = "";
  };
  if (pupils?.length) nextPupil();
})();
