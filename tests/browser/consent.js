// Signs in, and presses a button of a consent page. Arguments: the page's address and the button's name.
import { launch } from "./sign-in-support.js";

const [address, button] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage();
page.setDefaultTimeout(60_000);
await page.goto(address);
await page.fill("input[name=key]", process.env.TASKYARD_API_KEY);
await page.press("input[name=key]", "Enter");
await page.getByRole("button", { name: button }).click();
await page.getByText("You can close this tab.").waitFor();
await browser.close();
