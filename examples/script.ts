// The script interface with its types: the error of TD learning at its best step size.
export async function bestError(lab: HTMLElementTagNameMap["stepsize-lab"]): Promise<number | undefined> {
  const scenario: StepsizeLab.Scenario = { model: "td", horizon: 10_000 };
  const { best } = await StepsizeLab.tune(scenario);
  lab.scenario = { ...scenario, rho: best?.rho, alpha0: best?.alpha0 };
  lab.addEventListener("result", ({ detail }) => console.log(detail.plots.map((plot) => plot.title)));
  const [{ rows }] = await StepsizeLab.exact({ ...scenario, rho: best?.rho, alpha0: best?.alpha0 });
  return rows.at(-1)?.log10_mse_pr;
}
