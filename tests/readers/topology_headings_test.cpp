#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace esesim::test {
namespace {

/// SCALE-Sim's header with further headings, and then the rows.
std::string under_usual_header(const std::string& more) {
  return "Layer name,IFMAP Height,IFMAP Width,Filter Height,Filter Width,Channels,Num Filter,"
         "Strides," +
         more;
}

Json inspected_layers(const std::string& text, const std::string& name = "net.csv") {
  const Sandbox box;
  box.write(name, text);
  return box.report("inspect " + name)["layers"];
}

TEST_CASE("a topology's columns go by their headings, whatever their order") {
  const Json usual = inspected_layers(under_usual_header("\nc,12,10,3,2,4,6,1,"));
  REQUIRE(usual[0]["macs"] == 10 * 9 * 6 * 4 * 3 * 2);
  for (const std::string text :
       {"name,H,W,C,K,R,S,stride\nc,12,10,4,6,3,2,1", "op,N,M,C,R,S,H,W\nc,1,6,4,3,2,12,10",
        "# name,H,W,C,K,R,S,stride\nc,12,10,4,6,3,2,1",
        ("Net, v2, final\nlayer,in_channels,out_channels,kernel_w,kernel_h,Width (px),Height "
         "(px),MACs,Notes,#Author\nc,4,6,2,3,10,12,7,text,me"),
        "Layer,# Filters,# Channels,ih,iw,kh,kw\nc,6,4,12,10,3,2"}) {
    INFO(text);
    CHECK(inspected_layers(text) == usual);
  }
}

TEST_CASE("groups, padding, dilation and density mean what they do in a layer list") {
  const Json listed = inspected_layers(
      "layers:\n"
      "- {name: a, type: conv, input: [8, 14, 14], outputs: 12, kernel: 3, stride: 2, groups: 4,\n"
      "   padding: 1, density: 0.25}\n"
      "- {name: b, type: conv, input: [2, 9, 9], outputs: 4, kernel: 3, dilation: 2,\n"
      "   padding: same, density: 0.5}\n",
      "net.yaml");
  const Json read =
      inspected_layers(under_usual_header("Groups,Padding,Dilation,Density\na,14,14,3,3,8,12,2,4,1,"
                                          ",0.25\nb,9,9,3,3,2,4,1,,Same,2,50%"));
  CHECK(read[0]["macs"] == 7 * 7 * 12 * 2 * 9);
  CHECK(read == listed);
}

TEST_CASE("matrix products may stand among a topology's convolutions") {
  for (const std::string& head : {under_usual_header("\n"), std::string()}) {
    const Json layers = inspected_layers(head + "c,6,6,3,3,2,4,1,\nfc,5,7,8,\nsparse,5,7,8,2:4,");
    CHECK(layers[0]["macs"] == 4 * 4 * 4 * 2 * 9);
    CHECK(layers[1]["macs"] == 5 * 7 * 8);
    CHECK(layers[2]["nonzeros"] == 7 * 4);
  }
}

TEST_CASE("a heading that cannot be honoured is refused by name") {
  const Sandbox box;
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {under_usual_header("Repeats\nc,9,9,3,3,4,4,1,2"), "'Repeats' is not known"},
           {under_usual_header("Input density\nc,9,9,3,3,4,4,1,0.5"), "'Input density'"},
           {under_usual_header("C\nc,9,9,3,3,4,4,1,4"), "'Channels' and 'C' both"},
           {under_usual_header("Groups\nc,9,9,3,3,4,6,1,4"), "groups of c must divide"},
           {under_usual_header("Density\nc,9,9,3,3,4,6,1,25"), "density must be"},
           {under_usual_header("Groups\nc,9,9,3,3,4,6,1,#REF!"), "'#REF!'"},
           {"Layer;M;N;K\nfc;1;1.000;64", "may mark thousands"},
           {"Schicht,Zeilen,Spalten,Tiefe\nfc,4,5,6", "'Zeilen' is not known"},
           {"name,H,W,C,K\nc,9,9,4,4", "no heading gives the filter height"},
           {"Layer,M,N,K,Groups\nfc,4,4,4,2", "has no groups"},
           {"4,2,6,1\n3,3,5,2\n", "may be a matrix"},
           {"-0.5,2,6,1,0,0,0,0,1\n", "may be a matrix"}}) {
    box.write("net.csv", text);
    box.check_refused("inspect net.csv", {cause});
  }
}

}  // namespace
}  // namespace esesim::test
