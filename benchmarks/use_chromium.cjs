// Loaded before the npm tool, which has no option for it, so that it starts the same browser as we do.
const { chromium } = require("playwright");

const launch = chromium.launch.bind(chromium);
chromium.launch = (options) => launch({ ...options, executablePath: process.env.LINK_HARVEST_BROWSER });
