"""The page in a real browser. Skipped unless Playwright is installed and Chromium is on PATH."""

import shutil

import pytest

from support.report_runs import hostile, of_every_kind, write, written

playwright = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not on PATH")

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE, DESKTOP, PAPER = (360, 740), (1280, 800), (680, 1000)
SHIPPED = ("theorem-3", "gradient-domination", "example-f", "partial-observation", "bellman")
SHIPPED += ("proposition-1-as-printed",)

# A table may drop its header row only if each cell then names its own column.
MISPLACED = """() => [...document.querySelectorAll("thead")]
  .filter(head => head.checkVisibility())
  .flatMap(head => [...head.parentElement.tBodies[0].rows].flatMap(row => [...row.cells]))
  .filter(cell => {
    const header = cell.closest("table").tHead.rows[0].cells[cell.cellIndex];
    const [above, box] = [header, cell].map(each => each.getBoundingClientRect());
    return Math.abs(above.left - box.left) > 1 || Math.abs(above.right - box.right) > 1;
  }).map(cell => cell.textContent)"""
HIDDEN = """() => [...document.querySelectorAll("main *")]
  .filter(e => [...e.childNodes].some(node => node.nodeType == 3 && node.data.trim()))
  .filter(e => !e.checkVisibility() && !e.closest(".narrow, :is(.matrix, .coverage) thead"))
  .filter(e => !(matchMedia("print").matches && e.closest(".filter, .back")))
  .map(e => e.textContent)"""


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Each page stands alone in its folder, so that it cannot lean on another file."""
    pages = {}
    for name, targets in (("shipped", SHIPPED), ("hostile", [hostile()]), ("long", None)):
        root = tmp_path_factory.mktemp(name)
        written(root, *targets) if targets else write(root, of_every_kind())
        pages[name] = tmp_path_factory.mktemp("alone") / "index.html"
        shutil.copy(root / "reports" / "index.html", pages[name])
    return pages


@pytest.fixture
def opened(browser, reports):
    """Fails the test if the page asks for anything but itself, or complains."""
    context, trouble = browser.new_context(offline=True), []

    def open_page(name, size, unfolded=False):
        page, url = context.new_page(), reports[name].as_uri()
        page.on("request", lambda request: request.url == url or trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        page.emulate_media(media="print" if size == PAPER else "screen")
        page.goto(url)
        if unfolded and size != PAPER:  # paper must unfold by itself
            page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        return page

    yield open_page
    context.close()
    assert trouble == []


@pytest.mark.parametrize("size", [PHONE, DESKTOP, PAPER])
@pytest.mark.parametrize("name", ["shipped", "hostile", "long"])
def test_nothing_is_wider_than_the_page(opened, name, size):
    page = opened(name, size, unfolded=True)
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


@pytest.mark.parametrize("size", [PHONE, (600, 900), (800, 900), DESKTOP, PAPER])
@pytest.mark.parametrize("name", ["shipped", "long"])
def test_each_header_is_over_its_own_column_and_nothing_is_hidden(opened, name, size):
    page = opened(name, size, unfolded=True)
    assert page.evaluate(MISPLACED) == []
    assert page.evaluate(HIDDEN) == []


def test_the_first_screen_has_the_findings(opened):
    page = opened("shipped", DESKTOP)
    assert page.locator("#findings h2").all_inner_texts() == [
        "Held on every case tried",
        "False as printed",
        "Which assumptions matter",
        "How strong the evidence is",
    ]
    findings = page.locator("#findings").bounding_box()
    assert findings["y"] + findings["height"] <= DESKTOP[1]


def test_mathematics_and_figures_are_laid_out(opened):
    page = opened("shipped", PHONE, unfolded=True)
    base, power = (page.locator("msup").first.locator("> *").nth(n).bounding_box() for n in (0, 1))
    assert power["x"] > base["x"]
    assert power["y"] + power["height"] < base["y"] + base["height"]
    cut_off = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
    assert page.locator(".statement").evaluate_all(cut_off) == []
    widths = page.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert len(widths) == 2
    assert min(widths) > 0


def test_a_claim_or_state_named_script_stays_text(opened):
    page = opened("hostile", DESKTOP)
    assert page.locator("script, img, a[href^=javascript], math [href]").count() == 0
    assert page.evaluate("window.ran") is None
    assert page.locator(".claim h4").inner_text().startswith("<script>window.ran=1</script>")
    assert page.locator(".claim code").first.inner_text() == "a<script>b"
    assert "action <script>" in page.locator("svg text").all_text_contents()
    assert "to <script>" in page.locator(".numbers").first.inner_text()
    page.locator(".matrix td a").click()
    assert page.locator("details:has(> :target) h5").inner_text().startswith("a<script>b without <")


def test_a_reader_can_fold_filter_follow_a_link_and_return(opened):
    page = opened("long", PHONE)
    rows = page.locator(".claim > summary:visible")
    assert (rows.count(), page.locator(".statement:visible").count()) == (3, 0)
    page.locator("#only-refuted").check()
    page.locator("h3", has_text="Classic lemmas").click()
    assert rows.all_inner_texts() == ["Slip refuted", "tempting refuted"]
    rows.last.click()
    page.get_by_role("link", name="classics/true-1").click()
    landed = page.locator("details:has(> :target)")
    assert landed.locator(".proof").is_visible()
    bar = page.locator("nav").bounding_box()
    assert bar["y"] + bar["height"] <= landed.bounding_box()["y"] < PHONE[1] / 2
    page.get_by_role("link", name="Findings").click()
    assert page.evaluate("scrollY") == 0
    page.locator(".filter input").first.check()
    page.locator("#unfold").check()
    shown = "all => all.filter(each => each.checkVisibility()).length"
    assert page.locator(".statement").evaluate_all(shown) == 10
