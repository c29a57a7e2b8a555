"""The student's route and the live lecture, in real JupyterLab."""

import re

from playwright.sync_api import expect


def run_notebook_4(page):
    page.get_by_role("button", name="No", exact=True).click()  # to Jupyter's news
    page.get_by_role("link", name="4. Validation on new data").click()
    page.get_by_role("heading", name="A model, and a rival to beat").wait_for()
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    page.get_by_text("Python 3 (ipykernel) | Busy").wait_for()
    page.get_by_text("Python 3 (ipykernel) | Idle").wait_for()


def move_the_slider(page, approach):
    """Call `approach` until the slider is in view, drag it, and see the figure change."""
    handle, picture = page.locator(".noUi-handle"), page.locator(".widget-html img")
    for _ in range(200):
        if handle.is_visible():
            break
        approach()
        page.wait_for_timeout(300)
    expect(picture).to_have_attribute("alt", re.compile("degree 6"))
    before = picture.get_attribute("src")
    handle.drag_to(page.locator(".widget-readout"))
    expect(picture).to_have_attribute("alt", re.compile("degree 7"), timeout=60_000)
    assert picture.get_attribute("src") != before


def test_from_the_welcome_page_to_a_moving_slider(open_lab):
    page = open_lab("start")
    run_notebook_4(page)
    page.mouse.move(700, 400)
    move_the_slider(page, lambda: page.mouse.wheel(0, -500))


def test_a_slider_moves_in_a_live_deck(open_lab):
    page = open_lab("present")
    run_notebook_4(page)
    page.mouse.move(700, 400)
    page.mouse.wheel(0, -100_000)
    page.get_by_role("heading", name="4. Validation on new data").click()
    page.locator("[data-command='deck:toggle']:visible").click()
    question = page.get_by_role("strong").filter(has_text="Can it predict the next rabbit?")
    expect(question).to_have_css("font-size", "22px")
    page.mouse.wheel(0, 600)
    page.wait_for_timeout(500)
    expect(question).to_be_in_viewport()
    move_the_slider(page, page.locator(".jp-deck-mod-direction-forward").click)
    expect(page.get_by_role("heading", name="4. Validation on new data")).to_be_hidden()
