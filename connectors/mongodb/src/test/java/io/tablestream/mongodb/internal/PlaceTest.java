package io.tablestream.mongodb.internal;

import static org.assertj.core.api.Assertions.assertThat;

import org.bson.BsonTimestamp;
import org.junit.jupiter.api.Test;

class PlaceTest {
  @Test
  void aStoredPlaceIsTheClusterTimeOfTheFirstCommitAfterIt() {
    assertThat(Place.after(new BsonTimestamp(1_800_000_000, 4))).hasToString("1800000000:5");
    assertThat(Place.parse("1800000000:5").last()).isEqualTo(new BsonTimestamp(1_800_000_000, 4));
  }

  @Test
  void versionsStillRiseWhenTheSecondsPassTheSignBitIn2038() {
    BsonTimestamp later = new BsonTimestamp(Integer.MIN_VALUE, 1);

    assertThat(Place.before(later).version())
        .isGreaterThan(Place.before(new BsonTimestamp(Integer.MAX_VALUE, 9)).version());
    assertThat(Place.parse(Place.after(later).toString()).last()).isEqualTo(later);
  }
}
