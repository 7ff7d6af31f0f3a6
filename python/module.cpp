// The library as the private module lacuna._core. Configs and results cross as JSON.

#include <lacuna/builtin/catalog.h>
#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>
#include <lacuna/data/input.h>
#include <lacuna/data/sources.h>
#include <lacuna/experiment/run.h>
#include <lacuna/experiment/run_folder.h>
#include <lacuna/model/label_check.h>
#include <lacuna/model/predictor.h>

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <chrono>
#include <exception>
#include <limits>

namespace py = pybind11;

namespace lacuna {
namespace {

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;
using NamedFiles = std::map<std::string, std::string>;

/// Python's data, under names that a config or an Input can give in place of paths.
class Memory {
 public:
  std::string add_table(const std::string& name, std::string_view csv) {
    const py::gil_scoped_release released;
    Executor executor(1);
    const TableFormat format{
        .delimiter = ',', .decimal = '.', .encoding = Encoding::utf8, .header_line = 1};
    return sources_.add(name, parse_table(csv, name, format, executor));
  }

  std::string add_dense(const std::string& name, const Array<float>& values) {
    if (values.ndim() < 1 || values.ndim() > 3) {
      throw InputError(name + ": expected an array of 1 to 3 dimensions, found " +
                       std::to_string(values.ndim()));
    }
    MatrixData matrix;
    matrix.shape.assign(values.shape(), values.shape() + values.ndim());
    matrix.dense = SharedMatrix({values.data(), matrix.rows(), matrix.cols()}, nullptr);
    borrowed_.push_back(values);
    return sources_.add(name, std::move(matrix));
  }

  std::string add_sparse(const std::string& name, Index cols, const Array<Index>& starts,
                         const Array<Id>& columns, const Array<float>& values) {
    return sources_.add(name,
                        SparseMatrix{.cols = cols,
                                     .starts{starts.data(), starts.data() + starts.size()},
                                     .columns{columns.data(), columns.data() + columns.size()},
                                     .values{values.data(), values.data() + values.size()}});
  }

  Sources* sources() { return &sources_; }

 private:
  std::vector<py::object> borrowed_;
  Sources sources_;
};

void raise_pending_signal() {
  const py::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

/// Tells Python of each epoch and lets its signal handlers run. What they raise is held back until
/// the run has saved its checkpoint.
class PythonObserver final : public Observer {
 public:
  explicit PythonObserver(py::handle listener) : listener_(listener) {}

  void on_step(Trainer&, const StepReport&) override {
    // Taking the GIL from a busy thread costs milliseconds, so not at every step.
    constexpr std::chrono::milliseconds kPause{100};
    if (Time::now() - last_checked_ < kPause) return;
    hold_back([] { raise_pending_signal(); });
    last_checked_ = Time::now();
  }

  void on_epoch(Trainer& trainer, const EpochReport& report) override {
    hold_back([&] {
      const py::gil_scoped_acquire held;
      listener_.attr("on_epoch")(report.epoch, trainer.settings().epochs, report.objective,
                                 report.valid ? report.valid->loss : std::nullopt,
                                 report.valid ? report.valid->error : std::nullopt, report.is_best);
    });
  }

  const std::atomic<bool>* stop() const { return &stop_; }
  void pass_on_raised() const {
    if (raised_) std::rethrow_exception(raised_);
  }

 private:
  using Time = std::chrono::steady_clock;

  void hold_back(FunctionRef<void()> call) {
    if (raised_) return;
    try {
      call();
    } catch (const py::error_already_set&) {
      raised_ = std::current_exception();
      stop_ = true;
    }
  }

  py::handle listener_;
  Time::time_point last_checked_;
  std::exception_ptr raised_;
  std::atomic<bool> stop_ = false;
};

std::pair<Model, std::string> train(const Value& config, Memory& memory, const std::string& out,
                                    EarlierRun earlier, int threads, py::handle listener) {
  PythonObserver observer(listener);
  const py::gil_scoped_release released;
  const RunSettings settings{
      .directory = out, .earlier = earlier, .observers = {&observer}, .stop = observer.stop()};
  const Catalog catalog = builtin_catalog();
  Experiment::check(config, catalog);
  check_run_folder(settings);
  Executor executor(threads);
  Experiment experiment =
      Experiment::load(config, catalog, executor, {.sources = memory.sources()});
  {
    const py::gil_scoped_acquire held;
    listener.attr("on_data")(experiment.data.summary.describe(), experiment.data.summary.warnings);
  }
  try {
    RunResult result = run(experiment, settings, executor);
    observer.pass_on_raised();
    return {std::move(result.model), to_json(Value::map({{"config", experiment.config},
                                                         {"metrics", result.metrics},
                                                         {"history", result.history}}))};
  } catch (const Interrupted&) {
    observer.pass_on_raised();
    throw;
  }
}

py::tuple predict(const Model& model, const std::string& path, const NamedFiles& named,
                  Memory& memory, int threads) {
  Array<float> predictions;
  std::vector<std::string> warnings;
  {
    const py::gil_scoped_release released;
    Executor executor(threads);
    Predictor predictor(model, executor);
    InputStream stream(model.schema(), {path, named, memory.sources()}, executor);
    MatrixView rest{.rows = stream.rows(), .cols = std::ssize(predictor.columns())};
    {
      const py::gil_scoped_acquire held;
      predictions = Array<float>({rest.rows, rest.cols});
      rest.data = predictions.mutable_data();
    }
    while (const std::optional<InputChunk> chunk = stream.next()) {
      const ConstMatrixView values = predictor.predict(chunk->dataset);
      copy(values, rest.row_range(0, values.rows));
      for (const Index row : chunk->unreadable) {
        fill(rest.row_range(row, 1), std::numeric_limits<float>::quiet_NaN());
      }
      rest = rest.row_range(values.rows, rest.rows - values.rows);
      raise_pending_signal();
    }
    warnings = stream.warnings();
  }
  return py::make_tuple(predictions, warnings);
}

std::pair<std::string, std::vector<std::string>> score(const Model& model, const std::string& path,
                                                       const NamedFiles& named, Memory& memory,
                                                       int threads) {
  const py::gil_scoped_release released;
  Executor executor(threads);
  const LoadedData data = load_labelled(model.schema(), {path, named, memory.sources()}, executor);
  check_labels(model.architecture().heads, model.schema(), data.dataset, &data.places);
  return {to_json(score_splits(model, data, {}, executor)), data.summary.warnings};
}

std::string describe(const Model& model) {
  Value tasks = Value::list();
  for (const ModelHead& head : model.heads()) {
    for (const Task& task : head.tasks) tasks.push_back(task.training_labels);
  }
  Executor executor(1);
  const Predictor predictor(model, executor);
  Value columns = Value::list();
  for (const PredictionColumn& column : predictor.columns()) {
    columns.push_back(Value::list({column.name, column.head, column.task}));
  }
  return to_json(Value::map(
      {{"schema", model.schema().to_value()}, {"columns", columns}, {"training_labels", tasks}}));
}

void define_module(py::module_& module) {
  module.attr("version") = LACUNA_VERSION;
  const py::handle error = py::register_exception<Error>(module, "Error");
  py::register_exception<InputError>(module, "InputError",
                                     py::make_tuple(error, py::handle(PyExc_ValueError)));

  py::enum_<EarlierRun>(module, "EarlierRun")
      .value("refuse", EarlierRun::refuse)
      .value("resume", EarlierRun::resume)
      .value("replace", EarlierRun::replace);

  py::class_<Value>(module, "Config")
      .def_static("load", &load_yaml)
      .def_static("from_json", [](std::string_view text) { return parse_json(text, "config"); })
      .def("set", [](Value& config, std::string_view path, std::string_view json) {
        set_at_path(config, path, parse_json(json, std::string(path)));
      });

  py::class_<Memory>(module, "Memory")
      .def(py::init())
      .def("add_table", &Memory::add_table)
      .def("add_dense", &Memory::add_dense)
      .def("add_sparse", &Memory::add_sparse);

  py::class_<Model>(module, "Model")
      .def_static("load",
                  [](const std::string& path) {
                    return Model::load(RunFolder::find_model(path), builtin_catalog());
                  })
      .def_static(
          "from_bytes",
          [](std::string bytes) { return Model::from_bytes(std::move(bytes), builtin_catalog()); })
      .def("to_bytes", [](const Model& model) { return py::bytes(model.to_bytes()); })
      .def("save", &Model::save)
      .def("describe", &describe)
      .def("predict", &predict)
      .def("score", &score);

  module.def("train", &train);
}

}  // namespace
}  // namespace lacuna

PYBIND11_MODULE(_core, module) { lacuna::define_module(module); }
