"""An HTML report in headless Chromium, opened from file://."""
import base64
import json
import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"]
PATIENCE_S = 60


def program(name):
    path = shutil.which(name)
    if not path:
        raise SystemExit(f"{name} is not on PATH; run share/build/install-packages test")
    return path


class Page:
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
        self.opened = set()
        self.resize(1280)
        # Whatever the browser's own start page did is not the report's doing.
        self.driver.get("about:blank")
        self.complaints()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.driver.quit()

    def resize(self, width, height=800):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})

    def prefer_dark(self, dark):
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}]})

    def open(self, path, address=""):
        """Loads the file afresh. address is what follows the #."""
        uri = Path(path).resolve().as_uri()
        self.opened.add(uri)
        self.driver.get("about:blank")
        self.driver.get(f"{uri}#{address}")
        self.settle()

    def settle(self):
        """Waits for what is drawn a frame late."""
        self.driver.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def script(self, body, *arguments):
        return self.driver.execute_script(body, *arguments)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.script("return [...document.querySelectorAll(arguments[0])]"
                           ".map((element) => element.textContent)", selector)

    def wait_for(self, selector):
        WebDriverWait(self.driver, PATIENCE_S, 0.02).until(lambda _: self.texts(selector))

    def click(self, selector):
        self.find(selector).click()
        self.settle()

    def press(self, *keys):
        for key in keys:
            self.driver.switch_to.active_element.send_keys(key)
        self.settle()

    def views(self):
        return self.script("return [...document.querySelectorAll('nav a[data-view]')]"
                           ".map((tab) => tab.dataset.view)")

    def show(self, view):
        self.find(f"nav a[data-view='{view}']").click()
        self.wait_for(f"main[data-view='{view}']")
        self.settle()

    def choose_run(self, run):
        Select(self.find("#run-choice")).select_by_value(str(run))
        self.wait_for(f"main[data-run='{run}']")

    def table(self, name):
        """The drawn rows of a DataTable, each as the texts of its cells by column key."""
        return self.script("""
            return [...document.querySelectorAll(`[data-table="${arguments[0]}"] tbody tr`)].map(
              (tr) => Object.fromEntries([...tr.cells].map((c) => [c.dataset.key, c.textContent])))
            """, name)

    def complaints(self):
        """Console warnings and errors, and requests for anything else, since the last call."""
        found = [entry["message"] for entry in self.driver.get_log("browser")
                 if entry["level"] in ("WARNING", "SEVERE")]
        for entry in self.driver.get_log("performance"):
            message = json.loads(entry["message"])["message"]
            if message["method"] == "Network.requestWillBeSent":
                url = message["params"]["request"]["url"]
                if url not in self.opened and not url.startswith("data:"):
                    found.append(f"request for {url}")
        return found

    def screenshot(self, path, height=None):
        width, whole = self.script("return [innerWidth, document.documentElement.scrollHeight]")
        picture = self.driver.execute_cdp_cmd("Page.captureScreenshot", {
            "captureBeyondViewport": True,
            "clip": {"x": 0, "y": 0, "width": width, "height": height or whole, "scale": 1}})
        Path(path).write_bytes(base64.b64decode(picture["data"]))
