// Starts the app: which address shows which page, and the controls in the top bar.
import { datasetPage } from "./pages/dataset.js";
import { functionPage } from "./pages/function.js";
import { galleryPage } from "./pages/gallery.js";
import { homePage } from "./pages/home.js";
import { jobPage } from "./pages/job.js";
import { datasetsPage, jobsPage, modelsPage } from "./pages/lists.js";
import { modelPage } from "./pages/model.js";
import { showAccount } from "./pages/sign-in.js";
import { startRouter } from "./router.js";
import { startTheme } from "./theme.js";

startTheme(document.getElementById("theme"));
document.getElementById("skip").onclick = () => document.querySelector("main").focus();
startRouter(
  new Map([
    ["", homePage],
    ["datasets", datasetsPage],
    ["datasets/", datasetPage],
    ["jobs", jobsPage],
    ["jobs/", jobPage],
    ["models", modelsPage],
    ["models/", modelPage],
    ["functions", galleryPage],
    ["functions/", functionPage],
  ]),
  showAccount,
);
