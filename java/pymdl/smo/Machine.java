package pymdl.smo;

/**
 * One two-class machine, trained by Platt's sequential minimal optimisation with Keerthi et al.'s first
 * modification. The solver stops well short of the optimum, so where it ends depends on its path: every
 * choice and every rounding here is the one that Weka's SMO makes.
 */
final class Machine {
  private static final double GAP = 2 * 1e-3;
  private static final double EPSILON = 1e-12;

  private final Pair pair;
  private final double cost;
  private final double negligible;
  private final double[] signs;
  private final double[] alphas;
  private final double[] signedAlphas;
  private final double[] errors;

  /** The samples whose alpha is above 0, and those of them whose alpha is also below the cost. */
  private final Roster support;

  private final Roster free;

  /** The last output of each place, which holds for its twins until the next move. */
  private final double[] sums;

  private final long[] summedAt;
  private long moves;

  /** Held only while training, since it may be large. */
  private PairKernel kernel;

  /** The bounds on the threshold, and the samples that set them. */
  private double upper = -1;

  private double lower = 1;
  private int upperPlace;
  private int lowerPlace;

  Machine(Pair pair, double cost) {
    this.pair = pair;
    this.cost = cost;
    negligible = 1000 * Double.MIN_VALUE * cost;
    signs = pair.signs;
    alphas = new double[signs.length];
    signedAlphas = new double[signs.length];
    errors = new double[signs.length];
    sums = new double[signs.length];
    summedAt = new long[signs.length];
    support = new Roster(signs.length);
    free = new Roster(signs.length);
    upperPlace = pair.last(1);
    lowerPlace = pair.last(-1);
  }

  void train(RbfMatrix matrix, PairKernel source) throws Exception {
    if (hasOneClass()) {
      return;
    }
    kernel = source;
    kernel.start(matrix, pair, matrix.rowsOf(pair.samples));
    errors[upperPlace] = upper;
    errors[lowerPlace] = lower;
    while (sweepAll()) {
      boolean moving = true;
      while (moving) {
        moving = sweepFree();
      }
    }
    kernel = null;
  }

  /** Fills in the output for each test sample: above 0 for the positive class. */
  void decide(RbfMatrix matrix, double[] outputs) {
    int[] rows = matrix.rowsOf(pair.samples);
    for (int test = 0; test < outputs.length; test++) {
      outputs[test] = hasOneClass() ? signs[0] : testOutput(matrix.fromTests[test], rows);
    }
  }

  private boolean hasOneClass() {
    return upperPlace < 0 || lowerPlace < 0;
  }

  private double testOutput(double[] similarities, int[] rows) {
    int[] members = support.members;
    double sum = 0;
    for (int i = support.size - 1; i >= 0; i--) {
      sum += signedAlphas[members[i]] * similarities[rows[members[i]]];
    }
    return sum - (lower + upper) / 2;
  }

  private boolean sweepAll() throws Exception {
    boolean moved = false;
    for (int place : pair.order) {
      if (!free.has(place)) {
        errors[place] = output(place) - signs[place];
        tightenBound(place);
      }
      moved |= improve(place);
    }
    return moved;
  }

  /** Whether another such sweep is due. */
  private boolean sweepFree() throws Exception {
    boolean moved = false;
    for (int place : pair.order) {
      if (free.has(place)) {
        moved |= improve(place);
        if (upper > lower - GAP) {
          return false;
        }
      }
    }
    return moved;
  }

  private double output(int place) throws Exception {
    int twin = kernel.twin(place);
    if (twin < 0) {
      return sumSupport(place);
    }
    if (summedAt[twin] != moves) {
      summedAt[twin] = moves;
      sums[twin] = sumSupport(twin);
    }
    return sums[twin];
  }

  private double sumSupport(int place) throws Exception {
    double[] similarities = kernel.row(place, support);
    int[] members = support.members;
    double sum = 0;
    for (int i = support.size - 1; i >= 0; i--) {
      sum += signedAlphas[members[i]] * similarities[members[i]];
    }
    return sum;
  }

  /** For a sample that is not free: whether it bounds the threshold from above. */
  private boolean boundsAbove(int place) {
    return signs[place] > 0 == (alphas[place] == 0);
  }

  private void tightenBound(int place) {
    if (boundsAbove(place) && errors[place] < upper) {
      upper = errors[place];
      upperPlace = place;
    } else if (!boundsAbove(place) && errors[place] > lower) {
      lower = errors[place];
      lowerPlace = place;
    }
  }

  /** If a sample lies outside the bounds, moves it together with the sample that sets the bound. */
  private boolean improve(int place) throws Exception {
    double below = lower - errors[place];
    double above = errors[place] - upper;
    boolean tooLow = free.has(place) ? below > above : boundsAbove(place);
    return (tooLow ? below : above) > GAP && move(tooLow ? lowerPlace : upperPlace, place);
  }

  private boolean move(int partner, int place) throws Exception {
    double sameSign = signs[partner] * signs[place];
    double alpha = alphas[place];
    double least = Math.max(0, sameSign < 0 ? alpha - alphas[partner] : alphas[partner] + alpha - cost);
    double most = Math.min(cost, sameSign < 0 ? cost + alpha - alphas[partner] : alphas[partner] + alpha);
    if (partner == place || least >= most) {
      return false;
    }
    double similarity = kernel.between(partner, place);
    double curvature = 2 * similarity - 1 - 1;
    double next;
    if (curvature < 0) {
      double unbounded = alpha - signs[place] * (errors[partner] - errors[place]) / curvature;
      next = Math.min(most, Math.max(least, unbounded));
    } else {
      next = betterEnd(partner, place, similarity, least, most);
    }
    if (Math.abs(next - alpha) < EPSILON * (next + alpha + EPSILON)) {
      return false;
    }
    next = snapped(next);
    moves++;
    double partnerChange = assign(partner, snapped(alphas[partner] + sameSign * (alpha - next)));
    double change = assign(place, next);
    updateErrors(partner, partnerChange, place, change);
    return true;
  }

  /** For two samples that the kernel cannot tell apart, the best alpha is at one end of its range. */
  private double betterEnd(int partner, int place, double similarity, double least, double most)
      throws Exception {
    double partnerRest = output(partner) - signedAlphas[partner] - signedAlphas[place] * similarity;
    double rest = output(place) - signedAlphas[partner] * similarity - signedAlphas[place];
    double atLeast = objective(partner, place, similarity, partnerRest, rest, least);
    double atMost = objective(partner, place, similarity, partnerRest, rest, most);
    if (atLeast > atMost + EPSILON) {
      return least;
    }
    return atLeast < atMost - EPSILON ? most : alphas[place];
  }

  private double objective(
      int partner, int place, double similarity, double partnerRest, double rest, double alpha) {
    double sameSign = signs[partner] * signs[place];
    double partnerAlpha = alphas[partner] + sameSign * alphas[place] - sameSign * alpha;
    return partnerAlpha
        + alpha
        - 0.5 * partnerAlpha * partnerAlpha
        - 0.5 * alpha * alpha
        - sameSign * similarity * partnerAlpha * alpha
        - signs[partner] * partnerAlpha * partnerRest
        - signs[place] * alpha * rest;
  }

  private double snapped(double alpha) {
    if (alpha > cost - negligible) {
      return cost;
    }
    return alpha <= negligible ? 0 : alpha;
  }

  /** Returns the change in the signed alpha. */
  private double assign(int place, double alpha) {
    double change = signs[place] * (alpha - alphas[place]);
    alphas[place] = alpha;
    signedAlphas[place] = signs[place] * alpha;
    support.set(place, alpha > 0);
    free.set(place, alpha > 0 && alpha < cost);
    return change;
  }

  /** Updates the errors of the free samples and of the two that moved, and takes bounds from them. */
  private void updateErrors(int partner, double partnerChange, int place, double change) throws Exception {
    double[][] rows = kernel.rows(partner, place, free);
    shift(errors, partnerChange, rows[0], change, rows[1]);
    boundByFree();
    if (!free.has(partner)) {
      tightenBound(partner);
    }
    if (!free.has(place)) {
      tightenBound(place);
    }
    if (upper == Double.MAX_VALUE || lower == -Double.MAX_VALUE) {
      throw new IllegalStateException("SMO has lost a bound on its threshold, as Weka's own does here.");
    }
  }

  /** The other samples' errors are summed afresh before use; to shift them too lets the loop vectorise. */
  private static void shift(
      double[] errors, double partnerChange, double[] fromPartner, double change, double[] fromPlace) {
    for (int other = 0; other < errors.length; other++) {
      errors[other] += partnerChange * fromPartner[other] + change * fromPlace[other];
    }
  }

  private void boundByFree() {
    int[] members = free.members;
    double least = Double.MAX_VALUE;
    double greatest = -Double.MAX_VALUE;
    for (int i = free.size - 1; i >= 0; i--) {
      int other = members[i];
      double error = errors[other];
      if (error < least) {
        least = error;
        upperPlace = other;
      }
      if (error > greatest) {
        greatest = error;
        lowerPlace = other;
      }
    }
    upper = least;
    lower = greatest;
  }
}
