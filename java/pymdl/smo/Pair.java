package pymdl.smo;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import pymdl.Fold;

/** The training samples of two classes. A sample's place is its position here, the negative class first. */
final class Pair {
  private static final int WEKA_SEED = 1;

  final int negative;
  final int positive;
  final int negatives;
  final int[] samples;
  final double[] signs;

  /** The places, shuffled as Weka's SMO shuffles them whatever the taxa. */
  final int[] order;

  private Pair(int[] labels, int negative, int positive, Random random) {
    this.negative = negative;
    this.positive = positive;
    negatives = (int) members(labels, negative).count();
    samples = IntStream.concat(members(labels, negative), members(labels, positive)).toArray();
    signs = Arrays.stream(samples).mapToDouble(sample -> labels[sample] == positive ? 1 : -1).toArray();
    List<Integer> places = IntStream.range(0, samples.length).boxed().collect(Collectors.toList());
    Collections.shuffle(places, random);
    order = places.stream().mapToInt(Integer::intValue).toArray();
  }

  static IntStream members(int[] labels, int label) {
    return IntStream.range(0, labels.length).filter(sample -> labels[sample] == label);
  }

  /** The pairs that vote: all but those with no sample. */
  static List<Pair> of(Fold fold) {
    Random random = new Random(WEKA_SEED);
    List<Pair> pairs = new ArrayList<>();
    for (int negative = 0; negative < fold.classes; negative++) {
      for (int positive = negative + 1; positive < fold.classes; positive++) {
        pairs.add(new Pair(fold.trainLabels, negative, positive, random));
      }
    }
    pairs.removeIf(pair -> pair.samples.length == 0);
    return pairs;
  }

  /** Whether a taxon is at its lowest training value throughout, and so leaves this pair's kernel as is. */
  boolean lacks(double[] values, double lowest) {
    return Arrays.stream(samples).allMatch(sample -> values[sample] == lowest);
  }

  /** The place with this sign that comes last in the order, or -1. */
  int last(double sign) {
    return Arrays.stream(order).filter(place -> signs[place] == sign).reduce(-1, (earlier, later) -> later);
  }
}
