"""Chromium's command line, beyond what Playwright gives it."""

# The tabs have proxies of their own. This one, which cannot be looked up, is for Chromium's calls home.
DEAD_END_PROXY = "http://nowhere.invalid:1"

# Without it, a page that nobody has clicked on cannot open a window.
UNWANTED_DEFAULTS = ["--disable-popup-blocking"]

# Chromium heeds only the last such list, so this one also has the entries of Playwright's that we rely on.
_FEATURES_OFF = (
    # They change which requests are made, or break their interception.
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LocalNetworkAccessChecks",  # the guard decides that; to Chromium all our answers come from nowhere
    "Prerender2",
    # They use the local network, which no proxy sees.
    "DialMediaRouteProvider",
    "MediaRouter",
    "WebRtcHideLocalIpsWithMdns",
    # They cost time with every tab or page: together, more than half of it.
    "AimEnabled",
    "AutofillServerCommunication",
    "DestroyProfileOnBrowserClose",
    "GlobalMediaControls",
    "InitialWebUI",
    "LensOverlay",
    "OptimizationHints",
    "PaintHolding",
    "PreloadTopChromeWebUI",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "Translate",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    "WebUIOmniboxPopup",
    # Edge would ask for an account.
    "msForceBrowserSignIn",
)

SWITCHES = [
    f"--disable-features={','.join(_FEATURES_OFF)}",
    # No name is looked up and no address dialled, but for the tabs' proxies.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-quic",
    # Chrome reads the first, its headless shell the second.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    # A tab's frames share its process, and with that its interception of requests.
    "--disable-site-isolation-trials",
    # Nobody watches the window. Pages are not told of the preference.
    "--disable-gpu",
    "--force-prefers-reduced-motion",
    "--animation-duration-scale=0",
    "--wm-window-animations-disabled",
    # A refused image would run its onerror handler, which often puts another address in its place.
    "--blink-settings=imagesEnabled=false",
]
