"""The web page in headless Chromium, used as a visitor would use it."""

import functools
import http.server
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import export
from tests.samples import HARD_TEXTS, LABELS, LONG_TEXT, inputs_for
from tests.shelf import MODELS
from zoo.models.registry import ARCHITECTURES

WEB = Path(export.__file__).parent / "examples" / "web"
# The page shows no scores for the empty text.
TEXTS = [*filter(None, HARD_TEXTS), LONG_TEXT * 3, " " * 1019 + "soupé goal"]
ROWS = """items => items.map(item => [
    item.querySelector(".label").textContent,
    Number(item.querySelector("data").value),
    item.classList.contains("chosen"),
])"""


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    if not (WEB / "node_modules" / "@litertjs" / "core").exists():
        pytest.skip("@litertjs/core is missing: run npm install in export/examples/web")
    driver = pytest.importorskip("playwright.sync_api")
    with driver.sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A copy of the page, so that a model.tflite left beside it changes nothing."""
    folder = tmp_path_factory.mktemp("site")
    for path in WEB.iterdir():
        if path.suffix != ".tflite":
            (folder / path.name).symlink_to(path)
    return folder


@pytest.fixture(scope="module")
def address(site):
    handler = functools.partial(QuietHandler, directory=site)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def page(browser, address):
    """One tab for all models, since LiteRT.js is slow to start."""
    page = browser.new_page()
    page.goto(address)
    page.get_by_text("Open a .tflite").wait_for()
    return page


def open_model(page, path):
    page.locator("#file").set_input_files(path)
    page.locator("#status", has_text=path.name).wait_for()


def shown(page):
    """Each row's label, score and whether it is chosen."""
    return page.locator("#scores li").evaluate_all(ROWS)


def chosen(page):
    return sorted(label for label, _, is_chosen in shown(page) if is_chosen)


@pytest.mark.parametrize(
    ("architecture", "task", "quantize"),
    [
        *((*model, "none") for model in [*MODELS, ("fasttext", "tags")]),
        *((name, "topics", "int8") for name in ARCHITECTURES),
        ("textcnn", "topics", "float16"),
    ],
)
def test_the_page_agrees_with_python(shelf, page, architecture, task, quantize):
    path = shelf.tflite(architecture, task, quantize)
    runner = export.load(path)
    x = inputs_for(runner, TEXTS)
    open_model(page, path)
    assert page.locator("#text_pair").is_visible() == (task == "questions")
    for row, expected in enumerate(runner.predict(x)):
        for name, texts in x.items():
            page.locator(f"#{name}").fill(texts[row])
        labels, scores, flags = zip(*sorted(shown(page)), strict=True)
        assert list(labels) == LABELS
        assert_allclose(scores, expected, atol=0.02 if quantize == "int8" else 1e-4)
        assert list(flags) == runner.info.decide(np.float32([scores]))[0].tolist()


def test_it_opens_the_model_beside_it_and_follows_keys(shelf, browser, site, address):
    model = Path(shutil.copy(shelf.tflite("textcnn"), site / "model.tflite"))
    with browser.new_page() as page:
        page.goto(address)
        page.get_by_text("Scores appear as you type").wait_for()
        model.unlink()
        page.keyboard.type("ban pizza")
        assert chosen(page) == ["food"] == [shown(page)[0][0]]
        for _ in "pizza":
            page.keyboard.press("Backspace")
        page.keyboard.type("goal")
        assert chosen(page) == ["sport"] == [shown(page)[0][0]]


def test_it_says_when_a_text_is_cut(shelf, page):
    open_model(page, shelf.tflite("fasttext"))
    for text, is_cut in [("é" * 512, False), ("é" * 513, True)]:
        page.locator("#text").fill(text)
        assert ("first 1,024 bytes" in page.locator("#note").inner_text()) == is_cut


def edited(source, destination, old, new):
    """A copy of a .tflite with some of its `zoo_info` overwritten."""
    data = source.read_bytes()
    assert data.count(old) == 1 and len(old) == len(new)
    destination.write_bytes(data.replace(old, new))
    return destination


def test_labels_and_file_names_stay_text(shelf, page, tmp_path):
    path = tmp_path / "<i>.tflite"
    open_model(page, edited(shelf.tflite("fasttext"), path, b'"sport"', b'"<b>ok"'))
    page.locator("#text").fill("goal")
    assert chosen(page) == ["<b>ok"]
    assert page.locator("b, i").count() == 0


@pytest.mark.parametrize("fault", ["foreign", "truncated", "newer"])
def test_a_bad_file_is_explained_and_the_model_kept(shelf, page, tmp_path, fault):
    good, bad = shelf.tflite("fasttext"), tmp_path / f"{fault}.tflite"
    if fault == "newer":
        edited(good, bad, b'"format_version": 1', b'"format_version": 9')
    else:
        bad.write_bytes(b"a,b\n" if fault == "foreign" else good.read_bytes()[:5000])
    open_model(page, good)
    page.locator("#file").set_input_files(bad)
    page.get_by_role("alert").get_by_text(f"Cannot open {bad.name}").wait_for()
    for text, label in [("goal", "sport"), ("pizza", "food")]:
        page.locator("#text").fill(text)
        assert chosen(page) == [label]
