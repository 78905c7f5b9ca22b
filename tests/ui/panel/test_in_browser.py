from playwright.sync_api import expect

# Each expert's ratings of a passage in rounds 1, 2 and 3. They agree at once, in round 2, and never.
PLANS = (
    {"Passage 0": [10], "Passage 1": [2, 5], "Passage 2": [1, 2, 3]},
    {"Passage 0": [9], "Passage 1": [8, 6], "Passage 2": [9, 8, 7]},
)


def rate_round(page, plan, number, *, by_touch):
    left = {passage: ratings[number - 1] for passage, ratings in plan.items() if len(ratings) >= number}
    page.reload()
    for done in range(total := len(left)):
        expect(page.locator("#count")).to_have_text(f"{done} / {total}")
        rating = left.pop(page.inner_text("#passage"))
        if done == 0:
            page.keyboard.press("r")
        expect(page.locator("#heard")).to_be_visible()
        expect(page.locator("[aria-pressed=true]")).to_have_count(0)
        if by_touch:
            page.get_by_role("button", name=str(rating), exact=True).click()
        else:
            page.keyboard.press("t" if rating == 10 else str(rating))
    expect(page.locator("#idle")).to_be_visible()


def new_study(page, name, tones, tmp_path):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("/panel")
    page.get_by_label("Study name").fill(name)
    page.get_by_role("button", name="New study").click()
    page.get_by_role("link", name="Add recordings").click()
    for number, content in enumerate(tones):
        (tmp_path / f"{number}.wav").write_bytes(content)
    rows = "".join(f"{number}.wav,Passage {number}\n" for number in range(len(tones)))
    (tmp_path / "manifest.csv").write_text(f"path,text\n{rows}")
    page.set_input_files("[name=files]", sorted(tmp_path.glob("*.wav")))
    page.set_input_files("[name=manifest]", tmp_path / "manifest.csv")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="Settings").click()


def invite_and_start(page, *names):
    page.get_by_label("Experts for each recording").fill(str(len(names)))
    page.get_by_role("button", name="Save").click()
    page.get_by_label("Experts' names").fill("\n".join(names))
    page.get_by_role("button", name="Invite").click()
    expect(page.locator("#links code")).to_have_count(len(names))
    links = page.locator("#links code").all_inner_texts()
    page.get_by_role("button", name="Start round 1").click()
    expect(page.locator("h1")).to_contain_text("Round 1")
    return links


def test_a_lead_and_two_experts_run_three_rounds(live, open_page, tone, tmp_path):
    lead = open_page(live, owner=True)
    new_study(lead, "Three rounds", [tone(number) for number in range(3)], tmp_path)
    experts = open_page(live), open_page(live, locale="zh-CN", width=390)
    for page, link in zip(experts, invite_and_start(lead, "Expert A", "专家乙"), strict=True):
        page.goto(link)
    expect(experts[1].locator("aside")).to_contain_text("流畅自然")
    for number in (1, 2, 3):
        for page, plan in zip(experts, PLANS, strict=True):
            rate_round(page, plan, number, by_touch=page is experts[1])
        lead.reload()
        lead.get_by_role("button", name=f"Close round {number}").click()
        expect(lead.locator("h1")).to_contain_text("Finished" if number == 3 else f"Round {number + 1}")
    lead.get_by_role("link", name="Recordings", exact=True).click()
    expect(lead.locator(".study-item .badge")).to_have_text(["Agreed 9.50", "Agreed 5.50", "Dropped"])
    expect(lead.locator(".given")).to_have_count(12)
    lead.get_by_role("link", name="Results").click()
    expect(lead.locator("#agreement")).to_contain_text("From 6 ratings")


def test_an_expert_listens_rates_two_scales_notes_and_corrects_by_keyboard(live, open_page, tone, tmp_path):
    lead = open_page(live, owner=True)
    new_study(lead, "Keyboard", [tone(number, seconds=1) for number in range(2)], tmp_path)
    lead.get_by_label("Rate accuracy").check()
    (link,) = invite_and_start(lead, "Expert A")
    page = open_page(live)
    # Holds the sound back, so that a key is sure to come before the listening.
    held = []
    page.route("**/audio/*", lambda route: held.append(route))
    page.goto(link)
    expect(page.locator("#unheard")).to_be_visible()
    page.keyboard.type("55")
    page.unroute("**/audio/*")
    page.keyboard.press("r")
    expect(page.locator("#heard")).to_be_visible()
    expect(page.locator("#count")).to_have_text("0 / 2")

    page.context.set_offline(True)
    page.keyboard.type("78")
    expect(page.locator("#error")).to_contain_text("nothing was saved")
    page.context.set_offline(False)
    page.keyboard.type("78")
    expect(page.locator("#saved")).to_have_text("7 / 8")
    page.keyboard.type("b6t")
    expect(page.locator("#saved")).to_have_text("6 / 10")

    page.reload()
    expect(page.locator("#count")).to_have_text("1 / 2")
    page.keyboard.type("nA cough at 3\nc")
    expect(page.locator("#idle")).to_be_visible()
    lead.get_by_role("link", name="Recordings", exact=True).click()
    expect(lead.locator(".given")).to_have_count(2)
    given = sorted(" ".join(text.split()) for text in lead.locator(".given").all_inner_texts())
    assert given == ["Expert A: 6 / 10", "Expert A: cannot rate A cough at 3"]
