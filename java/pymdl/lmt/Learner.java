package pymdl.lmt;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** LMT on one set of taxa: choose the number of rounds, grow a tree, and prune it by cross-validation. */
final class Learner {
  private static final int MOST_ROUNDS = 200;
  private static final int PATIENCE = 50;

  /** Where the whole training set follows the inner folds, in the arrays given to the constructor. */
  private static final int WHOLE = Partition.INNER_FOLDS;

  private final Table table;
  private final Subset subset;
  private final Partition[] partitions;
  private final Path[] roots;
  private final Region[] regions;

  /** Rounds at every node; if none, each node cross-validates its own number. */
  private final int rounds;

  Learner(Table table, Subset subset, Partition[] partitions, Path[] roots, Region[] regions, int rounds) {
    this.table = table;
    this.subset = subset;
    this.partitions = partitions;
    this.roots = roots;
    this.regions = regions;
    this.rounds = rounds;
  }

  static int chooseRounds(Path[] roots) {
    return roots[WHOLE].fit(bestRounds(Arrays.copyOf(roots, WHOLE))).rounds;
  }

  /** Grows the tree on the whole training set. */
  Shortlist shortlist() {
    int size = table.training.length;
    Node tree = grow(WHOLE);
    List<Double> prices = tree.pruneAll(size, () -> {});
    // Weka prunes a second time to reach its choice, and by then the useless splits are gone.
    List<int[]> answers = new ArrayList<>();
    List<Double> finalPrices = tree.pruneAll(size, () -> answers.add(predictions(tree)));
    double[] trials = new double[prices.size()];
    int[][] outcomes = new int[trials.length][];
    for (int i = 0; i < trials.length; i++) {
      trials[i] = Math.sqrt(prices.get(i) * (i + 1 < trials.length ? prices.get(i + 1) : 1));
      outcomes[i] = answers.get(stageAt(finalPrices, trials[i]));
    }
    boolean alike = Arrays.stream(outcomes).allMatch(outcome -> Arrays.equals(outcome, outcomes[0]));
    return alike ? Shortlist.of(outcomes[0]) : new Shortlist(outcomes, trials, rounds);
  }

  /** Grows the inner folds' trees, and returns the place of the price that they favour. */
  int choose(double[] trials) {
    double[] errors = crossValidate(trials);
    int best = 0;
    for (int i = 1; i < trials.length; i++) {
      best = errors[i] <= errors[best] ? i : best;
    }
    return best;
  }

  private double[] crossValidate(double[] trials) {
    double[] errors = new double[trials.length];
    for (int fold = 0; fold < WHOLE; fold++) {
      Node tree = grow(fold);
      List<Integer> wrong = new ArrayList<>();
      int size = partitions[fold].fitted.length;
      List<Double> prices = tree.pruneAll(size, () -> wrong.add(heldOutErrors(tree)));
      for (int i = 0; i < trials.length; i++) {
        errors[i] += (double) wrong.get(stageAt(prices, trials[i])) / partitions[fold].heldOut.length;
      }
    }
    return errors;
  }

  /** The last tree before the first that costs more than {@code price}. */
  private static int stageAt(List<Double> prices, double price) {
    int stage = 0;
    while (stage + 1 < prices.size() && prices.get(stage + 1) <= price) {
      stage++;
    }
    return stage;
  }

  private int[] predictions(Node tree) {
    int[] predictions = new int[table.test.length];
    tree.forEachLeaf(
        leaf -> {
          for (int row = 0; row < leaf.heldOut.length; row++) {
            predictions[leaf.heldOut[row] - table.training.length] = leaf.predictions[row];
          }
        });
    return predictions;
  }

  private static int heldOutErrors(Node tree) {
    int[] errors = {0};
    tree.forEachLeaf(leaf -> errors[0] += leaf.heldOutErrors);
    return errors[0];
  }

  private Node grow(int root) {
    Fit fit = boost(roots[root], partitions[root], new Model(table));
    // No subtree can beat a faultless root. Lower down it would still count towards the first prices.
    return fit.trainingErrors == 0 ? new Node(fit, null) : grow(fit, partitions[root], regions[root]);
  }

  private Node grow(Fit fit, Partition partition, Region region) {
    Region.Split split = region.split(subset.taxa);
    if (split == null) {
      return new Node(fit, null);
    }
    int[] sorted = region.order.after(partition.fitted, subset.taxa);
    Node[] children = new Node[2];
    for (int side = 0; side < 2; side++) {
      Partition part = new Partition(split.select(sorted, side), split.select(partition.heldOut, side));
      Fit child = boost(new Path(table, part, fit.model, subset), part, fit.model);
      children[side] = grow(child, part, split.sides[side]);
    }
    return new Node(fit, children);
  }

  private Fit boost(Path path, Partition partition, Model start) {
    if (partition.fitted.length < Partition.INNER_FOLDS) {
      return path.fit(0);
    }
    if (rounds > 0) {
      return path.fit(rounds);
    }
    Path[] folds =
        Arrays.stream(partition.innerFolds(table))
            .map(fold -> new Path(table, fold, start, subset))
            .toArray(Path[]::new);
    return path.fit(bestRounds(folds));
  }

  /** Each fold runs until the errors summed so far stop falling, and no further than the one before. */
  private static int bestRounds(Path[] folds) {
    double[] errors = new double[MOST_ROUNDS + 1];
    int limit = MOST_ROUNDS;
    for (Path fold : folds) {
      errors[0] += fold.errorRate(0);
      double lowest = Double.MAX_VALUE;
      int lowestAt = 0;
      int round = 0;
      while (round < limit && round - lowestAt <= PATIENCE + 1 && fold.reaches(round + 1)) {
        round++;
        errors[round] += fold.errorRate(round);
        if (errors[round] < lowest && round - lowestAt <= PATIENCE + 1) {
          lowest = errors[round];
          lowestAt = round;
        }
      }
      limit = round;
    }
    int best = 0;
    for (int round = 1; round <= limit; round++) {
      best = errors[round] < errors[best] ? round : best;
    }
    return best;
  }
}
