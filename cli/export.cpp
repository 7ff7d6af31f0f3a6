#include <lacuna/builtin/catalog.h>
#include <lacuna/experiment/run_folder.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/model/onnx/export.h>

#include "command.h"

#include <fmt/core.h>

namespace lacuna::cli {
namespace {

struct ExportArguments {
  std::string run;
  std::string out;
  OnnxOptions options;
};

void export_model(const ExportArguments& arguments) {
  const std::string model_path = RunFolder::find_model(arguments.run);
  refuse_to_replace(arguments.out, model_path);
  if (!arguments.out.ends_with(".onnx")) {
    throw InputError(fmt::format("--out {}: the name must end in .onnx", arguments.out));
  }
  const OnnxFile file = export_onnx(Model::load(model_path, builtin_catalog()), arguments.options);
  write_file_atomically(arguments.out, file.bytes);
  print_warnings(file.warnings);
  print_note(fmt::format("Wrote {} to {}\n", format_bytes(static_cast<double>(file.bytes.size())),
                         arguments.out));
}

}  // namespace

void add_export(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "export", "Write a trained model as ONNX",
                  "lacuna export runs/first --out model.onnx", export_model);
  command->add_option("RUN", arguments->run, "A run folder, or a model file")->required();
  command->add_option("--out", arguments->out, "The .onnx file")->type_name("FILE")->required();
  command->add_flag("--float64", arguments->options.float64,
                    "Take numeric columns as float64, and not float32");
}

}  // namespace lacuna::cli
