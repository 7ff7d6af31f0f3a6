#include <lacuna/core/json.h>
#include <lacuna/io/safetensors.h>
#include <lacuna/train/checkpoint.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

constexpr FileKind kCheckpointKind{"lacuna.checkpoint", 1};

class SavingArchive final : public Archive {
 public:
  SafetensorsWriter file{kCheckpointKind};

  bool is_loading() const override { return false; }
  bool has_value(const std::string&) const override { return true; }
  void array(const std::string& name, std::span<float> values) override { add(name, values); }
  void array(const std::string& name, std::span<double> values) override { add(name, values); }
  void array(const std::string& name, std::span<Index> values) override { add(name, values); }
  void value(const std::string& name, Value& value) override {
    file.set_metadata(name, to_json(value));
  }

 private:
  template <class T>
  void add(const std::string& name, std::span<T> values) {
    if (values.size() == 1) {
      file.add(name, std::vector{values.front()}, {1});  // a copy, so that it may be a local
    } else {
      file.add(name, values, {std::ssize(values)});
    }
  }
};

class LoadingArchive final : public Archive {
 public:
  explicit LoadingArchive(const SafetensorsFile& file) : file_(&file) {}

  bool is_loading() const override { return true; }
  bool has_value(const std::string& name) const override {
    return file_->metadata().contains(name);
  }
  void array(const std::string& name, std::span<float> values) override { read(name, values); }
  void array(const std::string& name, std::span<double> values) override { read(name, values); }
  void array(const std::string& name, std::span<Index> values) override { read(name, values); }
  void value(const std::string& name, Value& value) override {
    value = parse_json(file_->metadata(name), file_->name());
  }

 private:
  template <class T>
  void read(const std::string& name, std::span<T> values) const {
    std::ranges::copy(file_->tensor<T>(name, {std::ssize(values)}), values.begin());
  }

  const SafetensorsFile* file_;
};

}  // namespace

void Checkpoint::save(const std::string& path, Trainer& trainer, const Value& about) {
  SavingArchive archive;
  archive.file.set_metadata("about", to_json(about));
  trainer.archive(archive);
  archive.file.save(path);
}

Checkpoint::Checkpoint(const std::string& path)
    : file_(std::make_shared<SafetensorsFile>(SafetensorsFile::open(path, kCheckpointKind))) {}

Value Checkpoint::about() const { return parse_json(file_->metadata("about"), file_->name()); }

void Checkpoint::restore(Trainer& trainer) const {
  LoadingArchive archive(*file_);
  trainer.archive(archive);
  const Progress& progress = trainer.progress();
  if (progress.epoch < 0 || progress.batch < 0 || progress.batch > trainer.steps_per_epoch()) {
    throw InputError(fmt::format("{}: its place in the run does not fit this data", file_->name()));
  }
}

Checkpointer::Checkpointer(std::string path, Value about, CheckpointSettings settings,
                           const std::atomic<bool>* stop)
    : path_(std::move(path)), about_(std::move(about)), settings_(settings), stop_(stop) {}

void Checkpointer::on_start(Trainer& trainer) {
  // Until one has been timed, assume a slow disk.
  constexpr double kWeightsPerSecond = 2e7;
  seconds_to_save_ = static_cast<double>(trainer.model().weight_count()) / kWeightsPerSecond;
  last_saved_ = Time::now();
  stop_if_asked(trainer);
}

void Checkpointer::on_step(Trainer& trainer, const StepReport&) {
  constexpr double kRunTimePerSaveTime = 50;
  stop_if_asked(trainer);
  const Index step =
      trainer.progress().epoch * trainer.steps_per_epoch() + trainer.progress().batch;
  const double waited = std::chrono::duration<double>(Time::now() - last_saved_).count();
  if (settings_.every > 0
          ? step % settings_.every == 0
          : waited >= std::max(settings_.seconds, kRunTimePerSaveTime * seconds_to_save_)) {
    save(trainer);
  }
}

void Checkpointer::on_end(Trainer& trainer) {
  if (settings_.at_end) save(trainer);
}

void Checkpointer::save(Trainer& trainer) {
  if (path_.empty()) return;
  const Time::time_point start = Time::now();
  Checkpoint::save(path_, trainer, about_);
  last_saved_ = Time::now();
  seconds_to_save_ = std::chrono::duration<double>(last_saved_ - start).count();
}

void Checkpointer::stop_if_asked(Trainer& trainer) {
  if (stop_ == nullptr || !*stop_) return;
  if (path_.empty())
    throw Interrupted(fmt::format("stopped after step {}", trainer.optimizer().steps()));
  save(trainer);
  throw Interrupted(fmt::format("stopped after step {} and saved {}; go on with --resume",
                                trainer.optimizer().steps(), path_));
}

}  // namespace lacuna
