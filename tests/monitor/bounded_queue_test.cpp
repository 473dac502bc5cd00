#include "monitor/bounded_queue.h"

#include <gmock/gmock.h>

namespace heaproot::testing {
namespace {

TEST(CounterQueue, DropsTheOldestAndSaysHowMany) {
  BoundedQueue<int> queue(2);
  for (int item = 1; item <= 5; ++item) queue.push(item);
  EXPECT_THAT(queue.take(), ::testing::FieldsAre(::testing::ElementsAre(4, 5), 3, false));
  queue.close();
  EXPECT_THAT(queue.take(), ::testing::FieldsAre(::testing::IsEmpty(), 0, true));
}

}  // namespace
}  // namespace heaproot::testing
