"""Debian's Firefox, which Playwright cannot drive, through WebDriver BiDi."""

import asyncio
import shutil
import subprocess

import aiohttp

from link_harvest.jobs.loop import run_alone

# Firefox's own requests go to a closed port on loopback, and it looks up no name.
_PREFERENCES = {
    "dom.events.testing.asyncClipboard": "true",  # a script may read it without a prompt
    "network.dns.disabled": "true",
    "network.proxy.type": 1,
    "network.proxy.failover_direct": "false",
    "network.proxy.allow_bypass": "false",
    **{f"network.proxy.{scheme}": '"127.0.0.1"' for scheme in ("http", "ssl")},
    **{f"network.proxy.{scheme}_port": 1 for scheme in ("http", "ssl")},
}


def evaluate_in_firefox(file, script, profile):
    """Opens the file, and returns the script's value, which is a string."""
    profile.mkdir()
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {value});\n' for name, value in _PREFERENCES.items())
    )
    program = shutil.which("firefox-esr") or "firefox"
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as firefox:
        try:
            address = next(line.split()[-1] for line in firefox.stderr if "WebDriver BiDi listening" in line)
            return run_alone(_evaluate(address, file.as_uri(), script))
        finally:
            firefox.terminate()


async def _evaluate(address, url, script):
    async with asyncio.timeout(120), aiohttp.ClientSession() as http, http.ws_connect(f"{address}/session") as socket:

        async def call(method, **params):
            await socket.send_json({"id": 1, "method": method, "params": params})
            reply = await socket.receive_json()
            assert reply["type"] == reply["result"].get("type", "success") == "success", reply
            return reply["result"]

        await call("session.new", capabilities={})
        context = (await call("browsingContext.create", type="tab"))["context"]
        await call("browsingContext.navigate", context=context, url=url, wait="complete")
        evaluated = await call(
            "script.evaluate", expression=script, target={"context": context}, awaitPromise=True, userActivation=True
        )
        return evaluated["result"]["value"]
