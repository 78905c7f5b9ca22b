// Choosing a character's reading.
(() => {
  const dialog = document.querySelector("#pinyin");
  const form = dialog.querySelector("form");

  function choiceButton(pinyin) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: pinyin });
    button.dataset.pinyin = pinyin;
    return button;
  }

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (!button) return;
    const { choices, pinyin, close } = button.dataset;
    if (choices !== undefined) {
      form.querySelector("h2").textContent = (button.querySelector("ruby") ?? button).firstChild.nodeValue;
      form.querySelector(".choices").replaceChildren(...choices.split(" ").filter(Boolean).map(choiceButton));
      form.querySelector(".notice")?.remove();
      form.elements.word.value = button.id.replace("word-", "");
      form.elements.pinyin.value = button.querySelector("rt")?.textContent ?? "";
      dialog.showModal();
    }
    if (pinyin !== undefined) {
      form.elements.pinyin.value = pinyin;
      form.requestSubmit();
    }
    if (close !== undefined) dialog.close();
  });
})();
