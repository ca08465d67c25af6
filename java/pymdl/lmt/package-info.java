/**
 * Weka's default LMT, with the same predictions for much less work.
 *
 * <p>LMT picks a number of LogitBoost rounds by cross-validation, grows six C4.5 trees with a boosted
 * logistic model at every node, and prunes the last by the other five. Rare taxa often give lines that tie,
 * so rounding decides which is chosen. Every number that enters a model is therefore computed with Weka's
 * operations in Weka's order, down to the row order that its unstable sorts leave behind ({@code RowOrder}).
 * Only work that provably cannot change a prediction is left out:
 *
 * <ul>
 *   <li>A {@code Screen} puts a ceiling, rounding errors included, on each taxon's gain. Only the taxa whose
 *       ceiling could win get an exact {@code Line}: usually one.
 *   <li>Rows that no taxon in the model tells apart share their arithmetic ({@code Scores}).
 *   <li>The runs that pick the number of rounds are also the roots of the trees, and a candidate repeats its
 *       parent subset's rounds there until the toggled taxon would be chosen ({@code Path}).
 *   <li>Candidates share the search for splits, which ignores row order ({@code Region}).
 *   <li>A root without errors grows no tree, and if every way to prune gives the same predictions, the other
 *       five trees are not grown ({@code Learner}).
 *   <li>A search grows those five only for candidates that could still win its step ({@code Shortlist}).
 * </ul>
 *
 * <p>Below the roots no boosting is shared, because toggling any taxon reorders the rows. That, and the
 * scalar {@code Math.exp} and running sums that exactness demands, set the limit on speed.
 */
package pymdl.lmt;
