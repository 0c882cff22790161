// Renders sound recipes. The first message is the compiled engine, and each later one is a recipe.

import { initSync, renderRecipe } from "./engine.js";

onmessage = ({ data: module }) => {
  initSync({ module });
  onmessage = ({ data: recipe }) => {
    const samples = renderRecipe(recipe);
    postMessage(samples, [samples.buffer]);
  };
};
