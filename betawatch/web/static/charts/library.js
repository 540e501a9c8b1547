// Loads Plotly. It imports nothing, so on an experiment's page Plotly starts while the other modules are on their way.

let loading = null;

export function loadPlotly() {
  loading ??= new Promise((resolve) => {
    const script = document.createElement("script");
    script.src = document.querySelector("meta[name=plotly]").content;
    script.onload = () => resolve(window.Plotly);
    script.onerror = () => {
      script.remove();
      setTimeout(() => resolve(((loading = null), loadPlotly())), 5000);
    };
    document.head.append(script);
  });
  return loading;
}

const place = new URLSearchParams(location.search);
if (place.has("experiment") && !place.has("page")) loadPlotly();
