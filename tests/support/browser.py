"""What an author does in a browser."""

from concurrent.futures import ThreadPoolExecutor

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def meanwhile(run, *arguments):
    """Playwright keeps this thread's event loop, and stages need one of their own."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(run, *arguments).result()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def answer(page, button, **typed):
    dialog = page.get_by_role("dialog")
    for name, value in typed.items():
        dialog.locator(f'[name="{name}"]').fill(value)
    press(dialog, button)
    expect(dialog).to_have_count(0)


def turn_to(page, tab):
    page.locator(".tabs").get_by_role("link", name=tab).click()
    expect(page.locator(".tabs [aria-current]")).to_contain_text(tab)
