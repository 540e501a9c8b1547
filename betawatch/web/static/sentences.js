// A comparison in words. A test holds these to the sentences of the terminal (betawatch/results/sentences.py).

import { points, probability, share, significant, tolerancePoints } from "./format.js";

/** The figures that suit the design. */
export const leading = (comparison) => (comparison.design === "paired" && comparison.paired) || comparison;

/** What one look at the counts says, told from the side of the model that leads: `[claim, rest]`. */
export function headline(comparison, level) {
  const { confidence, difference } = leading(comparison);
  let [first, second, chance, [low, high]] = [
    comparison.challenger,
    comparison.baseline,
    confidence,
    difference.interval,
  ];
  if (chance < 0.5) [first, second, chance, low, high] = [second, first, 1 - chance, -high, -low];
  const claim =
    probability(chance) === "0.5000"
      ? `${first} and ${second} are equally likely to be the better one`
      : `${first} is better than ${second} with probability ${probability(chance)}`;
  const between = `${points(low)} and ${points(high)} percentage points`;
  return [claim, `; the difference is most likely between ${between} (${share(level)} interval).`];
}

/** What can be relied on even when watching constantly. Null in a sliding window. */
export function verdictSentence({ challenger, baseline, verdict, evidence, non_inferior }, tolerance) {
  const within = tolerancePoints(tolerance);
  if (!evidence) return null;
  if (verdict === "insufficient_data") return `No verdict yet: ${challenger} or ${baseline} has too few scored events.`;
  if (verdict === "equivalent") return `Verdict: ${challenger} and ${baseline} are equivalent, to within ${within}.`;
  if (verdict === "better") return `Verdict: ${challenger} is better than ${baseline}.`;
  if (verdict === "worse") {
    return `Verdict: ${challenger} is worse than ${baseline}${non_inferior ? `, but by no more than ${within}` : ""}.`;
  }
  const shown = non_inferior ? `${challenger} is shown to be no more than ${within} worse, and ` : "";
  const more = evidence.labels_needed ? ` (roughly ${significant(evidence.labels_needed, 2)} more labels)` : "";
  return `No verdict yet: ${shown}the evidence is ${Math.floor(evidence.progress * 100)}% of the way${more}.`;
}
