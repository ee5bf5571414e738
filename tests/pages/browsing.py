"""Fixtures that open pages in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

MARKUP = "</script><img src=x onerror=alert(1)><!-- $data"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Also checks that the page raises nothing, and asks for nothing outside the address that it was opened at."""
    page, problems, asked, opened = browser.new_page(), [], [], []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
    page.on("console", lambda message: "responded with a status" in message.text or problems.append(message.text))
    page.on("request", lambda request: asked.append(request.url))

    def visit(address):
        opened.append(address)
        page.goto(address)
        return page

    yield visit
    page.close()
    assert problems + [url for url in asked if not url.startswith(tuple(opened))] == []


def cut_off(page, selector):
    """The texts of the elements that reach out of their card, or out of the window."""
    assert page.locator(selector).count()
    return page.locator(selector).evaluate_all(
        """(all) => all.filter((one) => {
            const [box, card] = [one, one.closest(".card")].map((it) => it.getBoundingClientRect());
            return box.left < card.left || box.right > Math.min(card.right, innerWidth);
        }).map((one) => one.textContent)"""
    )
