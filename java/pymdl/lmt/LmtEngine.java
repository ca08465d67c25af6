package pymdl.lmt;

import java.util.Arrays;
import pymdl.Engine;
import pymdl.Fold;
import pymdl.StockEngine;

/** The predictions of Weka's default LMT, with the work that candidates have in common done once. */
public final class LmtEngine implements Engine {
  private final StockEngine stock;
  private final Table table;

  /** The inner folds, then the whole training set. Null for a fold that Weka refuses. */
  private final Partition[] partitions;

  public LmtEngine(Fold fold) {
    stock = new StockEngine(fold, "LMT");
    table = new Table(fold);
    if (table.training.length < Partition.INNER_FOLDS || table.classes < 2) {
      partitions = null;
    } else {
      Partition whole = new Partition(table.training, table.test);
      partitions = Arrays.copyOf(whole.innerFolds(table), Partition.INNER_FOLDS + 1);
      partitions[Partition.INNER_FOLDS] = whole;
    }
  }

  @Override
  public int[][] grid(int[] taxa, double[][] settings) throws Exception {
    if (partitions == null) {
      return stock.grid(taxa, settings);
    }
    Subset subset = new Subset(table, taxa);
    Shortlist list = shortlist(subset, trunks(subset), regions());
    int[][] predictions = new int[settings.length][];
    Arrays.fill(predictions, settle(taxa, list.predictions, list.prices, list.rounds));
    return predictions;
  }

  @Override
  public int[][] step(int[] subset, int[] candidates, double[] setting) throws Exception {
    Shortlist[] shortlists = shortlists(subset, candidates);
    int[][] predictions = new int[candidates.length][];
    for (int i = 0; i < candidates.length; i++) {
      Shortlist list = shortlists[i];
      int[] taxa = Engine.toggled(subset, candidates[i]);
      predictions[i] = settle(taxa, list.predictions, list.prices, list.rounds);
    }
    return predictions;
  }

  /** The first part of {@link #step}, which grows one tree of the six for each candidate. */
  public Shortlist[] shortlists(int[] subset, int[] candidates) throws Exception {
    if (partitions == null) {
      int[][] answers = stock.step(subset, candidates, new double[0]);
      return Arrays.stream(answers).map(Shortlist::of).toArray(Shortlist[]::new);
    }
    int[] absent =
        Arrays.stream(candidates).filter(taxon -> Arrays.binarySearch(subset, taxon) < 0).toArray();
    Path[] trunks = trunks(new Subset(table, subset, absent));
    Region[] regions = regions();
    Shortlist[] shortlists = new Shortlist[candidates.length];
    for (int i = 0; i < candidates.length; i++) {
      int taxon = candidates[i];
      Subset changed = new Subset(table, Engine.toggled(subset, taxon));
      Path[] roots = Arrays.stream(trunks).map(trunk -> trunk.branch(changed, taxon)).toArray(Path[]::new);
      shortlists[i] = shortlist(changed, roots, regions);
    }
    return shortlists;
  }

  /** The second part: Weka's predictions, given the fields of the shortlist for {@code taxa}. */
  public int[] settle(int[] taxa, int[][] predictions, double[] prices, int rounds) throws Exception {
    if (predictions.length == 1) {
      return predictions[0];
    }
    Subset subset = new Subset(table, taxa);
    try {
      Learner learner = new Learner(table, subset, partitions, trunks(subset), regions(), rounds);
      return predictions[learner.choose(prices)];
    } catch (ArithmeticException overflow) {
      return stock.predict(taxa, new double[0]);
    }
  }

  private Shortlist shortlist(Subset subset, Path[] roots, Region[] regions) throws Exception {
    try {
      return new Learner(table, subset, partitions, roots, regions, Learner.chooseRounds(roots)).shortlist();
    } catch (ArithmeticException overflow) {
      return Shortlist.of(stock.predict(subset.taxa, new double[0]));
    }
  }

  private Path[] trunks(Subset subset) {
    return Arrays.stream(partitions).map(part -> Path.trunk(table, part, subset)).toArray(Path[]::new);
  }

  private Region[] regions() {
    return Arrays.stream(partitions).map(part -> new Region(table, part.fitted)).toArray(Region[]::new);
  }
}
