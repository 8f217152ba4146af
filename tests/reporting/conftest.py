import shutil
from datetime import date

import numpy as np
import polars as pl
import pytest

import topoi

THEMES = (
    "harbour vessel cargo anchor sailor voyage captain island tide rigging",
    "verdict lawyer witness appeal statute jury plaintiff contract hearing judge",
    "orchard harvest barley plough meadow cattle farmer wheat pasture barn",
)


@pytest.fixture(scope="session")
def letters():
    """Ninety dated letters: number `n` is about theme `n % 3`."""
    generator = np.random.default_rng(0)
    texts = [
        " ".join(
            f"The {' and the '.join(generator.choice(THEMES[n % 3].split(), 4))}." for _ in range(8)
        )
        for n in range(90)
    ]
    texts[4] = f"😀𠀀 Zanzibar, privately. {texts[4]}"
    return pl.DataFrame(
        {
            "id": [f"L{n}" for n in range(90)],
            "text": texts,
            "date": [date(1900 + n // 9, 1 + n % 9, 2) for n in range(90)],
            "office": ["Northwick", "Southwick"] * 45,
            "subject": [f"Confidential matter {n}" for n in range(90)],
        }
    )


@pytest.fixture(scope="session")
def model(letters):
    return topoi.fit(topoi.prepare(letters, phrases=False), 3)


@pytest.fixture(scope="session")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("the browser tests need chromium on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a model's page. Any console message, dialog or request then fails the test."""
    context, faults = browser.new_context(), []

    def opened(model, **options):
        address = topoi.report(model, tmp_path / "report.html", **options).as_uri()
        page = context.new_page()
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda sent: sent.url.startswith(address) or faults.append(sent.url))
        page.goto(address)
        page.wait_for_selector(".map circle")
        return page

    yield opened
    context.close()
    assert not faults
