package pymdl.smo;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import pymdl.Engine;
import pymdl.Fold;
import pymdl.StockEngine;

/** SMO's predictions, from machines that equal Weka's bit for bit. It keeps no large array between calls. */
public final class SmoEngine implements Engine {
  private final Fold fold;
  private final List<Pair> pairs;
  private final int largestPair;

  /** With nothing to fit, or with a pair of classes whose kernel would not fit in memory, Weka answers. */
  private final boolean leftToWeka;

  public SmoEngine(Fold fold) {
    this.fold = fold;
    pairs = Pair.of(fold);
    largestPair = pairs.stream().mapToInt(pair -> pair.samples.length).max().orElse(0);
    leftToWeka = largestPair == 0 || largestPair > RbfMatrix.MOST_SAMPLES;
  }

  @Override
  public int[][] grid(int[] taxa, double[][] settings) throws Exception {
    if (leftToWeka) {
      return new StockEngine(fold, "SMO").grid(taxa, settings);
    }
    Ballot ballot = new Ballot(fold, pairs, largestPair);
    int[][] predictions = new int[settings.length][];
    for (int i = 0; i < settings.length; i++) {
      predictions[i] = ballot.predict(taxa, settings[i], new Machine[pairs.size()]);
    }
    return predictions;
  }

  @Override
  public int[][] step(int[] subset, int[] candidates, double[] setting) throws Exception {
    if (leftToWeka) {
      return new StockEngine(fold, "SMO").step(subset, candidates, setting);
    }
    Ballot ballot = new Ballot(fold, pairs, largestPair);
    int[][] predictions = new int[candidates.length][];
    Machine[] ofSubset = new Machine[pairs.size()];
    for (int i = 0; i < candidates.length; i++) {
      double[] values = fold.train[candidates[i]];
      double lowest = Arrays.stream(values).min().orElseThrow();
      int[] unchanged =
          IntStream.range(0, pairs.size()).filter(at -> pairs.get(at).lacks(values, lowest)).toArray();
      Machine[] machines = new Machine[pairs.size()];
      for (int at : unchanged) {
        machines[at] = ofSubset[at];
      }
      predictions[i] = ballot.predict(Engine.toggled(subset, candidates[i]), setting, machines);
      for (int at : unchanged) {
        ofSubset[at] = machines[at];
      }
    }
    return predictions;
  }
}
