package pymdl.smo;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import pymdl.Fold;
import weka.core.Utils;

/** Trains a machine for each pair of classes and counts their votes, fit after fit in the same arrays. */
final class Ballot {
  private final Fold fold;
  private final List<Pair> pairs;
  private final TableKernel table;

  /** The matrix of all the machines, in class order, or null if that is too large to share. */
  private final RbfMatrix shared;

  Ballot(Fold fold, List<Pair> pairs, int largestPair) {
    this.fold = fold;
    this.pairs = pairs;
    table = new TableKernel(Math.min(largestPair, TableKernel.MOST_SAMPLES));
    int[] samples =
        IntStream.range(0, fold.classes).flatMap(label -> Pair.members(fold.trainLabels, label)).toArray();
    shared = samples.length > RbfMatrix.MOST_SAMPLES ? null : new RbfMatrix(fold, samples);
  }

  /** {@code trained} has a machine for each pair, or null where one is to be trained and put there. */
  int[] predict(int[] taxa, double[] setting, Machine[] trained) throws Exception {
    int[][] votes = new int[fold.testLabels.length][fold.classes];
    double[] outputs = new double[votes.length];
    for (int i = 0; i < trained.length; i++) {
      Pair pair = pairs.get(i);
      RbfMatrix matrix = shared == null ? new RbfMatrix(fold, pair.samples) : shared;
      matrix.use(taxa, setting[0]);
      if (trained[i] == null) {
        trained[i] = new Machine(pair, setting[1]);
        boolean large = pair.samples.length > TableKernel.MOST_SAMPLES;
        trained[i].train(matrix, large ? new ForgetfulKernel() : table);
      }
      trained[i].decide(matrix, outputs);
      for (int test = 0; test < votes.length; test++) {
        votes[test][outputs[test] > 0 ? pair.positive : pair.negative]++;
      }
    }
    return Arrays.stream(votes).mapToInt(Utils::maxIndex).toArray();
  }
}
