#include <lacuna/model/head.h>

namespace lacuna {

void Head::average(const Task& /*task*/, std::span<const MemberOutputs> members,
                   MatrixView outputs) const {
  for (Index r = 0; r < outputs.rows; ++r) {
    for (Index c = 0; c < outputs.cols; ++c) {
      outputs(r, c) = static_cast<float>(
          mean_over(members, [&](const MemberOutputs& member) { return member.outputs(r, c); }));
    }
  }
}

Matrix Head::mean_prediction(std::span<const MemberOutputs> members, Index columns) const {
  const Index rows = members.front().outputs.rows;
  Matrix mean(rows, columns);
  Matrix own(rows, columns);
  for (const MemberOutputs& member : members) {
    predict(*member.task, member.outputs, own);
    for (Index i = 0; i < mean.size(); ++i)
      mean.data()[i] += own.data()[i] / static_cast<float>(members.size());
  }
  return mean;
}

}  // namespace lacuna
