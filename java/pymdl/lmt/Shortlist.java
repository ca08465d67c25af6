package pymdl.lmt;

/** The predictions of each pruning that LMT could choose, and all that it needs to make the choice later. */
public final class Shortlist {
  /** By pruning, from the whole tree to its root, then by test sample. One alone leaves nothing to choose. */
  public final int[][] predictions;

  /** By pruning: the price per leaf at which it is cross-validated. */
  public final double[] prices;

  public final int rounds;

  Shortlist(int[][] predictions, double[] prices, int rounds) {
    this.predictions = predictions;
    this.prices = prices;
    this.rounds = rounds;
  }

  static Shortlist of(int[] certain) {
    return new Shortlist(new int[][] {certain}, new double[1], 0);
  }
}
